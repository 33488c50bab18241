package io.queuety.benchmark.disturbance;

import static io.queuety.benchmark.disturbance.SleepingHandlers.KEYED;

import io.queuety.JobRequest;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Two threads that keep asking for a permit for a key that is full. */
public record RefusedPermits() implements Disturbance {

    private static final int THREADS = 2;
    private static final String FULL_KEY = "full";

    @Override
    public String name() {
        return "refused-permits";
    }

    @Override
    public List<TimedJobs> timedJobs() {
        return List.of(TimedJobs.KEYED);
    }

    @Override
    public Ongoing begin(RunningWorker worker, IntUnaryOperator scaled) {
        worker.runNoOps(
                SleepingHandlers.MAX_FOR_A_KEY,
                index -> JobRequest.of(KEYED, 0L).key(FULL_KEY));
        worker.with(
                PermitCallers.class,
                callers -> callers.start(THREADS, limiter -> limiter.tryAcquire(KEYED, FULL_KEY), false));
        return () -> worker.with(PermitCallers.class, PermitCallers::stop);
    }
}
