package io.queuety;

import java.time.Duration;

/**
 * The answer of {@link QueuetyRateLimiter#tryAcquire(String)}. A granted permit counts as a running job until it is
 * closed, and as a completed one afterwards. One that is left open is closed after five minutes.
 */
public interface Permit extends AutoCloseable {

    /** Returns whether the call may be made. */
    boolean granted();

    /** Returns zero if granted, else how long to wait before asking again, which is never zero. */
    Duration retryAfter();

    /**
     * Replaces the estimated cost with the real one, in every weighted limit. Call it before closing.
     *
     * @throws IllegalArgumentException if the cost is negative
     */
    void reportCost(long cost);

    /** Ends the call. It never throws, and does nothing the second time or if the permit was refused. */
    @Override
    void close();
}
