package io.queuety.internal.store;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * How a claim ends.
 *
 * @param status the job's next status
 * @param delay how long until it is due again, or {@link #KEEP_DUE}
 * @param run its log row; null if it never started
 */
public record Ending(
        Claim claim,
        JobStatus status,
        boolean usesAttempt,
        long delay,
        @Nullable Ran run) {

    /** Leaves the job's due time, and so its place in line. */
    public static final long KEEP_DUE = -1;

    /**
     * A run. Its instants are {@link System#nanoTime()}, which the store turns into the database's time by their age,
     * so that neither this machine's clock nor a late recording moves a window.
     */
    public record Ran(
            Outcome outcome,
            long started,
            long underWay,
            long finished,
            long cost,
            @Nullable String error) {}

    /** Gives back a claim that never started. */
    public static Ending unstarted(Claim claim) {
        return new Ending(claim, claim.permit() ? JobStatus.CANCELLED : JobStatus.PENDING, false, KEEP_DUE, null);
    }
}
