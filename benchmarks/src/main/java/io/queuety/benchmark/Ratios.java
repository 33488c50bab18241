package io.queuety.benchmark;

import static io.queuety.benchmark.contender.Contender.DBOS;
import static io.queuety.benchmark.contender.Contender.JOBRUNR;
import static io.queuety.benchmark.contender.Contender.QUARTZ;
import static io.queuety.benchmark.contender.Contender.QUEUETY;
import static io.queuety.benchmark.database.Server.POSTGRESQL;

import io.queuety.benchmark.trial.Dispatch;
import io.queuety.benchmark.trial.Latency;
import io.queuety.benchmark.trial.Trial;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Cuts cases down to what Queuety's ratios need. */
final class Ratios {

    /** In the full results, each of these is more than twice as slow as the best peer, so no ratio is to it. */
    private static final Set<Trial> FAR_BEHIND = Set.of(
            Trials.drain(JOBRUNR, POSTGRESQL),
            Trials.drain(DBOS, POSTGRESQL),
            Trials.drain(QUARTZ, POSTGRESQL),
            new Dispatch(QUARTZ, 1),
            new Latency(JOBRUNR),
            new Latency(QUARTZ));

    private Ratios() {}

    /** Keeps Queuety's lines that have a ratio, and every other line that their trials and baselines measure anyway. */
    static List<Case> only(List<Case> cases) {
        Set<Trial> needed = cases.stream()
                .flatMap(each -> each.lines().stream())
                .filter(line ->
                        line.trial().contender() == QUEUETY && !line.baselines().isEmpty())
                .flatMap(Line::trials)
                .filter(trial -> !FAR_BEHIND.contains(trial))
                .collect(Collectors.toSet());
        return cases.stream().map(each -> keep(needed, each)).toList();
    }

    private static Case keep(Set<Trial> needed, Case whole) {
        List<Line> lines = whole.lines().stream()
                .filter(line -> needed.contains(line.trial()))
                .map(line -> line.against(
                        line.baselines().stream().filter(needed::contains).toList()))
                .toList();
        return new Case(whole.name(), whole.title(), lines);
    }
}
