package io.queuety.internal.claim;

import io.queuety.internal.limit.Micros;
import java.util.concurrent.ThreadLocalRandom;

/** How long a worker leaves one lane alone. */
final class LaneTimer {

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

    /** Rests until the next look. No news ends that before {@code floor}, so that looks which find nothing stay cheap. */
    void restUntil(NextLook next, long floor, boolean endedByNewJobs) {
        this.until = next.at();
        this.floor = Math.min(floor, until);
        this.endedByNewJobs = endedByNewJobs;
        this.unsettled = !next.settled();
        this.retry = 0;
    }

    /** Rests between two steps of the same work. */
    void briefly(long until) {
        restUntil(new NextLook(until, false), until, false);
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
