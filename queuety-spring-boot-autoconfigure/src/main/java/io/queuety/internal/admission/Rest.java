package io.queuety.internal.admission;

import io.queuety.internal.limit.Micros;
import java.util.concurrent.ThreadLocalRandom;

/** How long a worker leaves a lane alone, so that a full limit costs nothing until it opens. */
final class Rest {

    private static final long LONGEST_RETRY = 50 * Micros.MILLISECOND;

    private long until;
    private long floor;
    private long retry;
    private boolean unsettled;
    private boolean endedByNewJobs;

    long until() {
        return until;
    }

    /** Returns whether the lane may have a job with room, which only this rest keeps from starting. */
    boolean unsettled() {
        return unsettled;
    }

    /** Rests until an opening. Whatever happens, it rests until {@code floor}, so that looks which find nothing stay cheap. */
    void untilOpening(long opening, long floor, boolean endedByNewJobs) {
        this.until = opening;
        this.floor = Math.min(floor, opening);
        this.endedByNewJobs = endedByNewJobs;
        this.unsettled = false;
        this.retry = 0;
    }

    /** Rests between two steps of the same work. */
    void briefly(long until) {
        untilOpening(until, until, false);
        unsettled = true;
    }

    /** Rests because another process holds a lock; a little longer each time. */
    void contended(long now) {
        long longest = Math.min(LONGEST_RETRY, Math.max(2 * Micros.MILLISECOND, retry * 2));
        briefly(now + ThreadLocalRandom.current().nextLong(longest / 2, longest));
        retry = longest;
    }

    void end() {
        until = floor;
        unsettled = true;
    }

    void onNewJobs() {
        if (endedByNewJobs) {
            end();
        }
    }
}
