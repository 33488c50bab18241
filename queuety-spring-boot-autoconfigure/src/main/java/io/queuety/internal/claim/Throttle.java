package io.queuety.internal.claim;

import java.time.Duration;

/**
 * Spaces out a search whose cost grows with the jobs that wait, so that it takes a small share of the claiming thread:
 * a fortieth, or a fifth where the worker is idle and jobs may be waiting to be found. A cheap search is never held up.
 */
final class Throttle {

    private static final long CHEAP_NANOS = Duration.ofMillis(2).toNanos();
    private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(5).toNanos();

    private final Throttles throttles;
    private long lastCost;
    private long cost;
    private long endedAt;

    Throttle(Throttles throttles) {
        this.throttles = throttles;
    }

    /** Notes that a search has just taken so long. One slow search is not held against it, since anything may stall. */
    void spent(long nanos) {
        cost = Math.min(lastCost, nanos) - CHEAP_NANOS;
        lastCost = nanos;
        endedAt = System.nanoTime();
    }

    /** Returns the microseconds until the next search may run. Takes whether jobs may be waiting to be found. */
    long remaining(boolean needed) {
        if (cost <= 0 || !throttles.enabled()) {
            return 0;
        }
        long pause = Math.max(4 * cost, needed && !throttles.busy() ? 0 : Math.min(40 * cost, LONGEST_PAUSE_NANOS));
        return Math.max(0, (endedAt + pause - System.nanoTime()) / 1_000);
    }
}
