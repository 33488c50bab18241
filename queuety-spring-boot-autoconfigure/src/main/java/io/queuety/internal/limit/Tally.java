package io.queuety.internal.limit;

import java.util.List;

/**
 * A remembered total of part of the log, so that counting a large window reads only its two ends.
 *
 * <p>Log rows commit out of order, but none is dated before its claim. So up to just before the oldest running claim,
 * the horizon, the log can no longer change, and any process may remember its total there without a lock.
 *
 * @param counted the part of the log that {@code total} covers
 * @param horizon the instant up to which every row has committed
 */
public record Tally(Range counted, Total total, long horizon) {

    /** Returns a tally that remembers nothing, for a window that starts after {@code from}. */
    public static Tally empty(long from) {
        return new Tally(new Range(from, from), Total.ZERO, from);
    }

    /** Forgets the total, so that it is counted again. */
    public Tally restart(long from) {
        // Before the counted part, the log may not have settled.
        return from < counted.after()
                ? empty(from)
                : new Tally(new Range(from, from), Total.ZERO, Math.max(horizon, from));
    }

    /** Returns this tally, or a fresh one if the window has moved past all that it counted. */
    public Tally usableFrom(long from) {
        return from > counted.until() ? restart(from) : this;
    }

    /** Returns the three ranges to read: the window's moved start, what has settled since, and the unsettled end. */
    public List<Range> ranges(long from) {
        return List.of(
                new Range(Math.min(from, counted.after()), Math.max(from, counted.after())),
                new Range(counted.until(), horizon),
                new Range(horizon, Micros.NEVER));
    }

    /** Returns the whole window's total, given those of its {@link #ranges}. */
    public Total window(long from, List<Total> read) {
        return settled(from, read).plus(read.get(2));
    }

    /** Returns the tally to remember, given the oldest claim that was running in the same snapshot, or the time. */
    public Tally next(long from, List<Total> read, long oldestClaim) {
        // Another thread has read a later clock, and the log before this tally's start may not have settled.
        if (from < counted.after()) {
            return this;
        }
        return new Tally(new Range(from, horizon), settled(from, read), Math.max(horizon, oldestClaim - 1));
    }

    private Total settled(long from, List<Total> read) {
        return (from < counted.after() ? total.plus(read.get(0)) : total.minus(read.get(0))).plus(read.get(1));
    }
}
