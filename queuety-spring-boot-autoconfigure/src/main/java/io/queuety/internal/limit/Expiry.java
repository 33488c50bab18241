package io.queuety.internal.limit;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * What a job's row says of when it is too late to start.
 *
 * @param firstDue when it was first due
 * @param after its own {@code expireAfter}, or 0 for its handler's
 */
public record Expiry(long firstDue, long after) {

    public static final Expiry NONE = new Expiry(0, 0);

    private static final MathContext TWO_DIGITS = new MathContext(2, RoundingMode.UP);

    /** Returns the instant from which it may not start, or {@link Micros#NEVER}. Takes its handler's {@code expireAfter}, or 0. */
    public long deadline(long ofHandler) {
        long length = after > 0 ? after : ofHandler;
        return length == 0 ? Micros.NEVER : firstDue + length;
    }

    /** Says why the job was cancelled. With a colon after its first word, the dashboard would hide it as an exception. */
    public String reason(long ofHandler) {
        return "Expired, since it could not start within " + Micros.duration(deadline(ofHandler) - firstDue)
                + " of when it was first due.";
    }

    /** Rounds an {@code expireAfter} up, so that lengths which are worked out for each job still share a few lanes. */
    public static long ofLane(long after) {
        return after == 0 ? 0 : new BigDecimal(after, TWO_DIGITS).longValue();
    }
}
