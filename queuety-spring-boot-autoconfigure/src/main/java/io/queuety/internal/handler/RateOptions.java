package io.queuety.internal.handler;

import static java.util.Objects.requireNonNullElse;

import io.queuety.CountFrom;
import io.queuety.Limit;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one source says of a rate limit. A null is left to a weaker source.
 *
 * @param enabled Whether the limit holds. False lifts it.
 * @param max Most runs, or most cost if weighted, in any one window.
 * @param window Length of the window.
 * @param countFailures Whether a failed run keeps its place.
 * @param countFrom Instant from which a run holds its place for one more window.
 * @param paced Whether starts are spread evenly over the window.
 * @param perKey Whether each key has a window of its own.
 * @param weighted Whether a job takes its cost instead of one place.
 * @param reserve How much of the max is only for high and urgent jobs and for permits.
 */
public record RateOptions(
        @Nullable Boolean enabled,
        @Nullable Long max,
        @Nullable Duration window,
        @Nullable Boolean countFailures,
        @Nullable CountFrom countFrom,
        @Nullable Boolean paced,
        @Nullable Boolean perKey,
        @Nullable Boolean weighted,
        @Nullable Long reserve) {

    static final RateOptions NONE = new RateOptions(null, null, null, null, null, null, null, null, null);

    static RateOptions of(Limit limit) {
        return new RateOptions(
                null,
                limit.max(),
                limit.window(),
                limit.countFailures(),
                limit.countFrom(),
                limit.paced(),
                limit.perKey(),
                limit.weighted(),
                limit.reserve());
    }

    RateOptions over(RateOptions weaker) {
        return new RateOptions(
                enabled != null ? enabled : weaker.enabled,
                max != null ? max : weaker.max,
                window != null ? window : weaker.window,
                countFailures != null ? countFailures : weaker.countFailures,
                countFrom != null ? countFrom : weaker.countFrom,
                paced != null ? paced : weaker.paced,
                perKey != null ? perKey : weaker.perKey,
                weighted != null ? weighted : weaker.weighted,
                reserve != null ? reserve : weaker.reserve);
    }

    boolean lifted() {
        return Boolean.FALSE.equals(enabled);
    }

    boolean isOnlyPerKey() {
        return perKey != null && equals(new RateOptions(null, null, null, null, null, null, perKey, null, null));
    }

    /** Returns the limit, or null if it is lifted or nothing at all is set. Anything in between is refused. */
    @Nullable
    Limit toLimit() {
        if (lifted() || equals(NONE)) {
            return null;
        }
        if (max == null || window == null) {
            String missing =
                    max != null ? "no window" : window != null ? "no max" : "options, but no max and no window";
            throw new IllegalArgumentException("Its rate limit has " + missing + ". Set both max and window.");
        }
        return Limit.of(max, window)
                .countFailures(Boolean.TRUE.equals(countFailures))
                .countFrom(requireNonNullElse(countFrom, CountFrom.FINISH))
                .paced(Boolean.TRUE.equals(paced))
                .perKey(Boolean.TRUE.equals(perKey))
                .weighted(Boolean.TRUE.equals(weighted))
                .reserve(requireNonNullElse(reserve, 0L));
    }
}
