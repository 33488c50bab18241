package io.queuety.benchmark.trial;

import io.queuety.benchmark.contender.Adapter;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Dispatcher;
import io.queuety.benchmark.contender.Probe;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Takes the median time from a dispatch to its job's start in another, idle process. The clock starts before the
 * dispatch, not at its commit, so that nothing a contender does between the commit and its return goes uncounted.
 */
public record Latency(Contender contender) implements Trial {

    private static final int JOBS = 60;
    private static final Duration SHORTEST_SPAN = Duration.ofMillis(1_500);

    @Override
    public String name() {
        return "latency";
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        // Over a whole interval, the median does not depend on when the poll comes.
        Duration interval = contender.adapter().pollInterval();
        return measure(lab, JOBS, pollsSeldom() ? interval : SHORTEST_SPAN);
    }

    @Override
    public void warmUp(Lab lab) {
        if (!pollsSeldom()) {
            measure(lab, lab.scaled(1_000), Duration.ofSeconds(2));
        }
    }

    /** A wait of seconds is known well enough from one round. */
    @Override
    public boolean repeats() {
        return !pollsSeldom();
    }

    private boolean pollsSeldom() {
        return contender.adapter().pollInterval().compareTo(Adapter.SHORT_POLL) > 0;
    }

    private Map<Measure, Double> measure(Lab lab, int jobs, Duration span) {
        Database database = lab.database(contender, Fixture.EMPTY);
        String url = database.url();
        Workers workers = new Workers(lab, contender, 1, database, Workload.NO_OP.timed());
        workers.start();
        Jvm jvm = lab.dispatcher(contender);
        jvm.run(node -> node.keep(node.dispatcher(url, Workload.NO_OP)));
        Meter meter = lab.meter(database, workers.first());
        long meanGap = span.toNanos() / jobs;
        jvm.run(node -> {
            Dispatcher dispatcher = node.kept(Dispatcher.class);
            for (int i = 0; i < jobs; i++) {
                // Even gaps could fall in step with a poll.
                Lab.pause(Duration.ofNanos(ThreadLocalRandom.current().nextLong(meanGap / 2, meanGap * 3 / 2)));
                dispatcher.dispatch(Probe.micros());
            }
        });
        workers.awaitDone(jobs);
        Map<Measure, Double> figures = meter.stop(jobs);
        figures.put(
                Measure.TIME,
                Spread.of(workers.starts().stream()
                                .map(start -> (start.micros() - start.payload()) / 1e3)
                                .toList())
                        .median());
        jvm.run(Node::stop);
        workers.stop();
        database.empty();
        return figures;
    }
}
