package io.queuety.internal.store;

import io.queuety.internal.limit.Micros;

/**
 * The database's time.
 *
 * @param revision changes whenever a limit, pause or declaration does
 * @param clockSteps how often this process has seen the clock step back, or has reconnected; what it remembers by
 *     time is then void
 */
public record Stamp(long now, long revision, int clockSteps) {

    /** A step back of up to this length may go unseen. */
    public static final long UNSEEN_STEP = 10 * Micros.MILLISECOND;
}
