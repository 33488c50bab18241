package io.queuety.benchmark;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.database.Server;
import io.queuety.benchmark.report.Numbers;
import io.queuety.benchmark.trial.Drain;
import io.queuety.benchmark.trial.Lab;
import io.queuety.benchmark.trial.Measure;
import io.queuety.benchmark.trial.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs trials server by server: a warm-up, then rounds in which each trial has one turn. */
final class Rounds {

    private final Lab lab;
    private final int count;
    private final boolean warm;
    private final @Nullable Path profiles;
    private final Samples samples = new Samples();
    private final List<String> versions = new ArrayList<>();
    private final long begin = System.nanoTime();

    Rounds(Lab lab, int count, boolean warm, @Nullable Path profiles) {
        this.lab = lab;
        this.count = count;
        this.warm = warm;
        this.profiles = profiles;
    }

    Samples run(List<Trial> trials, Path dataDirectory) {
        for (Server server : Server.values()) {
            List<Trial> here =
                    trials.stream().filter(trial -> trial.server() == server).toList();
            if (here.isEmpty()) {
                continue;
            }
            try {
                versions.add(lab.moveTo(server, dataDirectory));
                run(here);
            } catch (IOException e) {
                System.err.println(e.getMessage());
                here.forEach(samples::fail);
            }
        }
        return samples;
    }

    List<String> serverVersions() {
        return versions;
    }

    private void run(List<Trial> trials) {
        if (warm) {
            trials.forEach(trial -> attempt("warm-up", trial, () -> warmUp(trial, trials)));
        }
        for (int round = 1; round <= count; round++) {
            for (Trial trial : trials) {
                if (round == 1 || trial.repeats()) {
                    boolean profiled = round == (trial.repeats() ? count : 1) && trial.contender() == Contender.QUEUETY;
                    lab.recordTo(
                            profiled && profiles != null
                                    ? profiles.resolve(trial.name() + "-" + trial.server() + ".jfr")
                                    : null);
                    attempt("round " + round + "/" + count, trial, () -> measure(trial));
                }
            }
        }
        lab.recordTo(null);
    }

    private String warmUp(Trial trial, List<Trial> all) {
        trial.warmUp(lab);
        // A contender's first drain finds the compiler with everything still to do.
        Optional<Trial> firstDrain = all.stream()
                .filter(other -> other instanceof Drain && other.contender() == trial.contender())
                .findFirst();
        if (firstDrain.equals(Optional.of(trial))) {
            trial.run(lab);
        }
        return "";
    }

    private String measure(Trial trial) {
        List<Map<Measure, Double>> rounds = trial.repeats() ? List.of(trial.run(lab)) : trial.runOnce(lab, count);
        rounds.forEach(figures -> samples.add(trial, figures));
        return rounds.stream().map(Rounds::describe).collect(Collectors.joining("; "));
    }

    private static String describe(Map<Measure, Double> figures) {
        return figures.entrySet().stream()
                .map(figure -> figure.getKey().name() + " " + Numbers.format(figure.getValue()) + " "
                        + figure.getKey().unit())
                .collect(Collectors.joining(", "));
    }

    /** One trial's failure costs its own lines, not the run. */
    private void attempt(String stage, Trial trial, Supplier<String> step) {
        if (samples.failed(trial)) {
            return;
        }
        String outcome;
        try {
            outcome = step.get();
        } catch (RuntimeException e) {
            outcome = "FAILED: " + e;
            samples.fail(trial);
            lab.reset(trial.contender());
        }
        Duration elapsed = Duration.ofNanos(System.nanoTime() - begin);
        System.out.printf(
                "%2d:%02d %-10s %-9s %-15s %-12s %s%n",
                elapsed.toMinutes(),
                elapsed.toSecondsPart(),
                trial.server(),
                stage,
                trial.name(),
                trial.contender(),
                outcome);
    }
}
