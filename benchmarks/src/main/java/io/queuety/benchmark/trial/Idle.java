package io.queuety.benchmark.trial;

import static java.util.Objects.requireNonNull;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import java.time.Duration;
import java.util.Map;

/** Counts the statements of a worker that has nothing to do. */
public record Idle(Contender contender, int seconds) implements Trial {

    @Override
    public String name() {
        return "idle";
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender, Fixture.EMPTY);
        Workers workers = new Workers(lab, contender, 1, database, Workload.NO_OP);
        workers.start();
        Lab.pause(Duration.ofMillis(500));
        Meter meter = lab.meter(database, workers.first());
        Lab.pause(Duration.ofSeconds(seconds));
        double rate = requireNonNull(meter.stop(seconds).get(Measure.STATEMENTS));
        workers.stop();
        database.empty();
        return Map.of(Measure.IDLE, rate);
    }

    @Override
    public void warmUp(Lab lab) {}

    /** A count does not vary as a time does. */
    @Override
    public boolean repeats() {
        return false;
    }
}
