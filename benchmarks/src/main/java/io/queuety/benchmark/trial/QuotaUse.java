package io.queuety.benchmark.trial;

import static java.util.Objects.requireNonNull;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Probe;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.database.Server;
import java.time.Duration;
import java.util.Map;

/** Runs a backlog on three processes under a limit that binds, and judges the starts that the handlers recorded. */
public record QuotaUse(String name, Contender contender, Server server, Workload workload, boolean repeats)
        implements Trial {

    private static final int PROCESSES = 3;

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Workload.Quota quota = requireNonNull(workload.quota());
        // Without further rounds, a longer one.
        Starts starts = run(lab, workload, quota.max() * (repeats ? 4 : 6));
        return Map.of(Measure.USE, 100 * starts.use(quota.max(), quota.window()), Measure.PEAK, (double)
                starts.mostWithin(quota.window()));
    }

    @Override
    public void warmUp(Lab lab) {
        Workload.Quota quota = requireNonNull(workload.quota());
        run(lab, workload.quota(quota.max(), Duration.ofMillis(100), quota.countFrom()), quota.max() * 4);
    }

    private Starts run(Lab lab, Workload load, int jobs) {
        Database database = lab.database(contender, Fixture.EMPTY);
        String url = database.url();
        lab.dispatcher(contender).run(node -> node.fill(url, load, jobs));
        Workers workers = new Workers(lab, contender, PROCESSES, database, load.timed());
        Meter meter = lab.meter(database, workers.first());
        workers.start();
        workers.awaitDone(jobs);
        meter.stop(jobs);
        Starts starts =
                new Starts(workers.starts().stream().map(Probe.Start::micros).toList());
        workers.stop();
        database.empty();
        return starts;
    }
}
