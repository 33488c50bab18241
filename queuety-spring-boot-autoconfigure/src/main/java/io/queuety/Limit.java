package io.queuety;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A rate limit: no span shorter than {@link #window()} holds more than {@link #max()} runs, over all processes.
 * It is immutable; each method that takes a value returns a copy.
 */
public final class Limit {

    private static final Duration SHORTEST_WINDOW = Duration.ofMillis(1);
    private static final Duration LONGEST_WINDOW = Duration.ofDays(366);

    private final long max;
    private final Duration window;
    private final boolean countFailures;
    private final CountFrom countFrom;
    private final boolean paced;
    private final boolean perKey;
    private final boolean weighted;
    private final long reserve;

    private Limit(
            long max,
            Duration window,
            boolean countFailures,
            CountFrom countFrom,
            boolean paced,
            boolean perKey,
            boolean weighted,
            long reserve) {
        if (max <= 0) {
            throw new IllegalArgumentException(
                    "A limit's max is " + max + ". Set it to 1 or more; to stop jobs, pause them.");
        }
        if (window.compareTo(SHORTEST_WINDOW) < 0 || window.compareTo(LONGEST_WINDOW) > 0) {
            throw new IllegalArgumentException(
                    "A limit's window is " + window + ". Set it to between 1 ms and 366 days.");
        }
        if (reserve < 0 || reserve >= max) {
            throw new IllegalArgumentException(
                    "A limit's reserve is " + reserve + ". Set it to 0 or more, and below its max of " + max + ".");
        }
        this.max = max;
        this.window = window;
        this.countFailures = countFailures;
        this.countFrom = requireNonNull(countFrom, "countFrom");
        this.paced = paced;
        this.perKey = perKey;
        this.weighted = weighted;
        this.reserve = reserve;
    }

    /**
     * Returns a limit of {@code max} runs in any {@code window}.
     *
     * @throws IllegalArgumentException if {@code max} is below 1, or {@code window} is not between 1 ms and 366 days
     */
    public static Limit of(long max, Duration window) {
        return new Limit(max, requireNonNull(window, "window"), false, CountFrom.FINISH, false, false, false, 0);
    }

    /** Returns the most runs, or the most cost if weighted, in any one window. */
    public long max() {
        return max;
    }

    /** Returns the window's length. */
    public Duration window() {
        return window;
    }

    /** Returns whether a failed run keeps its place. */
    public boolean countFailures() {
        return countFailures;
    }

    /** Sets whether a failed run keeps its place. By default it gives it back. */
    public Limit countFailures(boolean countFailures) {
        return new Limit(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    /** Returns the instant from which a run holds its place for one more window. */
    public CountFrom countFrom() {
        return countFrom;
    }

    /** Sets the instant from which a run holds its place for one more window. By default it is the run's end. */
    public Limit countFrom(CountFrom countFrom) {
        return new Limit(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    /** Returns whether starts are spread evenly over the window. */
    public boolean paced() {
        return paced;
    }

    /** Sets whether starts are spread evenly over the window. */
    public Limit paced(boolean paced) {
        return new Limit(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    /** Returns whether each key has a window of its own. */
    public boolean perKey() {
        return perKey;
    }

    /** Sets whether each key has a window of its own. Jobs without a key share one. */
    public Limit perKey(boolean perKey) {
        return new Limit(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    /** Returns whether a job takes its cost instead of one place. */
    public boolean weighted() {
        return weighted;
    }

    /** Sets whether a job takes its cost instead of one place. */
    public Limit weighted(boolean weighted) {
        return new Limit(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    /** Returns how much of the max is only for high and urgent jobs and for permits. */
    public long reserve() {
        return reserve;
    }

    /**
     * Keeps the last {@code reserve} of the max for high and urgent jobs and for permits.
     *
     * @throws IllegalArgumentException if it is negative, or not below the max
     */
    public Limit reserve(long reserve) {
        return new Limit(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Limit that
                && max == that.max
                && window.equals(that.window)
                && countFailures == that.countFailures
                && countFrom == that.countFrom
                && paced == that.paced
                && perKey == that.perKey
                && weighted == that.weighted
                && reserve == that.reserve;
    }

    @Override
    public int hashCode() {
        return Objects.hash(max, window, countFailures, countFrom, paced, perKey, weighted, reserve);
    }

    @Override
    public String toString() {
        return max + " per " + window.toString().substring("PT".length()).toLowerCase(Locale.ROOT)
                + (weighted ? ", weighted" : "") + (perKey ? ", per key" : "") + (paced ? ", paced" : "")
                + (countFailures ? ", counting failures" : "")
                + (countFrom == CountFrom.START ? ", counted from the start" : "")
                + (reserve > 0 ? ", reserve " + reserve : "");
    }
}
