package io.queuety.faults;

import io.queuety.support.Fact;
import java.time.Duration;

/** A time for which one worker was stopped, on the journal's clock. */
record Freeze(long pid, long from, long until) {

    /** What a thread that had passed the lease check may take to reach its handler's first line after the thaw. */
    private static final long LAST_STEP = Duration.ofMillis(100).toNanos();

    /** Returns whether the worker was stopped between a run's lease check and its call. */
    boolean fellBetween(Fact start, Fact call) {
        return call.pid() == pid && call.nanos() > from && start.nanos() < until + LAST_STEP;
    }
}
