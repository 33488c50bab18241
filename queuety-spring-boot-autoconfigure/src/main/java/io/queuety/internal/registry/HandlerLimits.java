package io.queuety.internal.registry;

import io.queuety.internal.limit.Micros;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What follows for a handler from all of its limits.
 *
 * @param names its own name, and those of the limits that it names
 * @param limited whether any has a rate or a concurrency
 * @param shared whether another handler takes from any
 * @param hasConcurrency whether any has a concurrency, so that the end of a run makes room at once
 * @param paced whether any is paced
 * @param startWindow the shortest window that counts from the start, or {@link Micros#NEVER}
 */
public record HandlerLimits(
        List<String> names, boolean limited, boolean shared, boolean hasConcurrency, boolean paced, long startWindow) {

    /**
     * Returns how long after it was called a handler counts as under way. Its thread may be held up before its first
     * line, and a window that began earlier would end too soon. It costs half a percent of the rate.
     */
    public long startGraceNanos() {
        return TimeUnit.MICROSECONDS.toNanos(Math.min(startWindow / 200, 100 * Micros.MILLISECOND));
    }
}
