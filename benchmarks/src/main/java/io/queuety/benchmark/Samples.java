package io.queuety.benchmark;

import static java.util.Objects.requireNonNull;

import io.queuety.benchmark.trial.Measure;
import io.queuety.benchmark.trial.Spread;
import io.queuety.benchmark.trial.Trial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The figures of one run, by trial and round. */
final class Samples {

    private final Map<Trial, List<Map<Measure, Double>>> rounds = new HashMap<>();
    private final Set<Trial> failed = new HashSet<>();

    void add(Trial trial, Map<Measure, Double> figures) {
        rounds.computeIfAbsent(trial, key -> new ArrayList<>()).add(figures);
    }

    void fail(Trial trial) {
        failed.add(trial);
    }

    boolean has(Trial trial) {
        return rounds.containsKey(trial) || failed(trial);
    }

    boolean failed(Trial trial) {
        return failed.contains(trial);
    }

    boolean anyFailed() {
        return !failed.isEmpty();
    }

    Spread spread(Trial trial, Measure measure) {
        return Spread.of(requireNonNull(rounds.get(trial)).stream()
                .map(figures -> requireNonNull(figures.get(measure)))
                .toList());
    }
}
