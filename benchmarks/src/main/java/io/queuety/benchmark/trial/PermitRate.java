package io.queuety.benchmark.trial;

import io.queuety.CountFrom;
import io.queuety.benchmark.contender.Adapter;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Counts the permits that 16 threads get from one limit that has room. */
public record PermitRate(Contender contender) implements Trial {

    private static final int THREADS = 16;
    private static final Duration SPAN = Duration.ofSeconds(3);

    @Override
    public String name() {
        return "permits";
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender, Fixture.EMPTY);
        String url = database.url();
        Contender asked = contender;
        Meter meter = lab.meter(database, lab.worker(contender, 0));
        double rate = lab.worker(contender, 0).call(node -> {
            Workload.Quota quota = new Workload.Quota(Seeding.MILLION, Duration.ofMinutes(1), CountFrom.FINISH);
            try (Adapter.Permits permits = asked.adapter().permits(node.pool(url), quota)) {
                return rate(permits);
            }
        });
        meter.stop(1);
        database.empty();
        return Map.of(Measure.CALLS, rate);
    }

    private static double rate(Adapter.Permits permits) throws Exception {
        permits.tryOne();
        long begin = System.nanoTime();
        Callable<Long> caller = () -> {
            long granted = 0;
            for (; System.nanoTime() - begin < SPAN.toNanos(); granted++) {
                if (!permits.tryOne()) {
                    throw new IllegalStateException("A permit was refused although the limit has room.");
                }
            }
            return granted;
        };
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            long granted = 0;
            for (Future<Long> each : threads.invokeAll(Collections.nCopies(THREADS, caller))) {
                granted += each.get();
            }
            return granted * 1e9 / (System.nanoTime() - begin);
        } finally {
            threads.shutdown();
        }
    }
}
