package io.queuety.internal.worker;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Works out how many jobs a worker may claim ahead of its free threads: about what it will start in the next moment. */
final class PrefetchSizer {

    /** How long a prefetched claim may wait for a thread. Then it goes back, for a worker that has one. */
    static final long LONGEST_WAIT_NANOS = Duration.ofMillis(100).toNanos();

    private static final long AHEAD_NANOS = Duration.ofMillis(25).toNanos();
    private static final long VERY_SHORT_NANOS = Duration.ofMillis(5).toNanos();
    private static final int USUAL_MOST = 1_000;

    /** Each lane adds to the cost of a round, so a round of many lanes is larger, up to four times. */
    private static final int JOBS_A_LANE = 20;

    private final AtomicLong meanRun = new AtomicLong(-1);
    private volatile long most = USUAL_MOST;
    private volatile long lastEnd = System.nanoTime() - LONGEST_WAIT_NANOS;

    void claimed(long lanes) {
        most = Math.min(4 * USUAL_MOST, Math.max(USUAL_MOST, JOBS_A_LANE * lanes));
    }

    void ran(long nanos, long now) {
        long sample = Math.min(nanos, 10 * LONGEST_WAIT_NANOS);
        meanRun.updateAndGet(mean -> mean < 0 ? sample : mean + (sample - mean) / 16);
        lastEnd = now;
    }

    /** Takes the threads that are not in a long run. */
    int jobs(int turningThreads) {
        long mean = meanRun.get();
        if (mean < 0 || mean > 2 * AHEAD_NANOS || System.nanoTime() - lastEnd >= LONGEST_WAIT_NANOS) {
            return 0;
        }
        return (int) Math.min(most, turningThreads * AHEAD_NANOS / Math.max(1, mean));
    }

    /** Calls to providers take longer than this, so none is claimed long before a pause could stop it. */
    boolean veryShort() {
        return meanRun.get() < VERY_SHORT_NANOS;
    }
}
