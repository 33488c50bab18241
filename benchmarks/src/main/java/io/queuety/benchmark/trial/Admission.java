package io.queuety.benchmark.trial;

import io.queuety.Permit;
import io.queuety.QueuetyRateLimiter;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.QueuetyApplication;
import io.queuety.benchmark.contender.QueuetyHandlers;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.process.Jvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Takes the median time of one admission, through {@code tryAcquire}, with a fixture's log rows in the window. */
public record Admission(Fixture fixture) implements Trial {

    private static final int CALLS = 60;
    private static final Duration LONGEST = Duration.ofSeconds(2);

    @Override
    public String name() {
        return fixture == Fixture.FEW_COUNTING ? "admission-few" : "admission-many";
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender(), fixture);
        Jvm jvm = lab.dispatcher(contender());
        String url = database.url();
        int rows = lab.scaled(fixture == Fixture.FEW_COUNTING ? Seeding.FEW : Seeding.MILLION);
        Meter meter = lab.meter(database, jvm);
        List<Double> millis = jvm.call(node -> {
            try (var application = QueuetyApplication.withoutWorker(node.pool(url))) {
                return admit(application.getBean(QueuetyRateLimiter.class), rows);
            }
        });
        meter.stop(millis.size());
        return Map.of(Measure.TIME, Spread.of(millis).median(), Measure.FIRST, millis.get(0));
    }

    /** Permits add to the log, so the code is warmed on the large one, where they make no difference. */
    @Override
    public void warmUp(Lab lab) {
        for (int i = 0; i < (fixture == Fixture.FEW_COUNTING ? 1 : 3); i++) {
            run(lab);
        }
    }

    private static List<Double> admit(QueuetyRateLimiter limiter, int rows) {
        String name = QueuetyHandlers.name(0);
        limiter.register(name, 2L * Seeding.MILLION, Duration.ofDays(1));
        List<Double> millis = new ArrayList<>();
        long deadline = System.nanoTime() + LONGEST.toNanos();
        while (millis.size() < CALLS && System.nanoTime() < deadline) {
            long begin = System.nanoTime();
            try (Permit permit = limiter.tryAcquire(name)) {
                millis.add((System.nanoTime() - begin) / 1e6);
                if (!permit.granted()) {
                    throw new IllegalStateException("A permit was refused although the limit has room.");
                }
            }
        }
        long used = limiter.status(name).used();
        if (used < rows + millis.size()) {
            throw new IllegalStateException("The limit counts " + used + " of the " + rows + " seeded rows.");
        }
        return millis;
    }
}
