package io.queuety.benchmark.disturbance;

import io.queuety.Permit;
import io.queuety.QueuetyRateLimiter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Threads in the worker's process that ask for a permit and close it, without a pause. */
final class PermitCallers {

    private final QueuetyRateLimiter limiter;
    private final LongAdder answers = new LongAdder();
    private final List<Future<?>> loops = new ArrayList<>();
    private volatile boolean stopped;

    PermitCallers(QueuetyRateLimiter limiter) {
        this.limiter = limiter;
    }

    void start(int threads, Function<QueuetyRateLimiter, Permit> tryAcquire, boolean expectGranted) {
        for (int i = 0; i < threads; i++) {
            FutureTask<Boolean> loop = new FutureTask<>(() -> call(tryAcquire, expectGranted), true);
            loops.add(loop);
            new Thread(loop, "caller-" + i).start();
        }
    }

    private void call(Function<QueuetyRateLimiter, Permit> tryAcquire, boolean expectGranted) {
        while (!stopped) {
            try (Permit permit = tryAcquire.apply(limiter)) {
                if (permit.granted() != expectGranted) {
                    throw new IllegalStateException(
                            expectGranted
                                    ? "A permit was refused although the limit has room."
                                    : "A permit was granted although the key is full.");
                }
            }
            answers.increment();
        }
    }

    long answers() {
        return answers.sum();
    }

    /** Stops the threads, and throws if one of them had failed. */
    void stop() throws ExecutionException, InterruptedException {
        stopped = true;
        for (Future<?> loop : loops) {
            loop.get();
        }
    }
}
