package io.queuety.benchmark.disturbance;

import static io.queuety.benchmark.disturbance.SleepingHandlers.OTHER;

import io.queuety.JobRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** 5,000 jobs of another handler, each held by a different limit from its dispatch. */
public record CarriedLimits() implements Disturbance {

    private static final int JOBS = 5_000;
    private static final int HIGHEST_MAX = 100;

    @Override
    public String name() {
        return "carried-limits";
    }

    @Override
    public List<TimedJobs> timedJobs() {
        return List.of(TimedJobs.UNLIMITED);
    }

    @Override
    public Ongoing begin(RunningWorker worker, IntUnaryOperator scaled) {
        int jobs = scaled.applyAsInt(JOBS);
        // These runs fill every one of the limits.
        worker.runNoOps(HIGHEST_MAX, index -> JobRequest.of(OTHER, 0L));
        worker.dispatch(
                jobs,
                index -> JobRequest.of(OTHER, 0L)
                        .rateLimit(1 + index % HIGHEST_MAX, Duration.ofHours(1).plusSeconds(index)));
        return () -> {
            long held = worker.count(OTHER, "PENDING");
            if (held != jobs) {
                throw new IllegalStateException("Only " + held + " of " + jobs + " jobs were held by their limits.");
            }
        };
    }
}
