package io.queuety.benchmark.disturbance;

import static io.queuety.benchmark.disturbance.SleepingHandlers.OTHER;

import io.queuety.QueuetyRateLimiter;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Fifty threads that take permits under another handler's limit, which has room. */
public record GrantedPermits() implements Disturbance {

    private static final int THREADS = 50;

    @Override
    public String name() {
        return "granted-permits";
    }

    @Override
    public List<TimedJobs> timedJobs() {
        return List.of(TimedJobs.UNLIMITED);
    }

    @Override
    public Ongoing begin(RunningWorker worker, IntUnaryOperator scaled) {
        worker.with(QueuetyRateLimiter.class, limiter -> limiter.register(OTHER, 1_000_000, Duration.ofMinutes(1)));
        worker.with(PermitCallers.class, callers -> callers.start(THREADS, limiter -> limiter.tryAcquire(OTHER), true));
        return () -> worker.with(PermitCallers.class, PermitCallers::stop);
    }
}
