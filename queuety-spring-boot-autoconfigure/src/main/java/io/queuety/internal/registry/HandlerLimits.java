package io.queuety.internal.registry;

import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Prices;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What follows for a handler's jobs from all of their limits.
 *
 * @param names the handler's own name, and those of the limits that it or the jobs name
 * @param groups what they have in common with other jobs that compete for the same room; the first orders their turns
 * @param ledgers those that each run is entered in, besides its handler's plain one
 * @param limited whether any has a rate, a concurrency or a breaker, or a run has such a ledger
 * @param shared whether another handler may take from any
 * @param endFreesRoom whether the end of a run may make room at once, as under a concurrency
 * @param startsAtOnce whether a job must start when it is admitted, as under a pace, a concurrency, a provider's feedback or a budget that only its call is checked against
 * @param startWindow the shortest window that counts from the start, or {@link Micros#NEVER}
 * @param breakers the names of those that have a breaker
 * @param units those of all their {@code units} and providers, in which a run is admitted with an estimate
 * @param metered the names of those that have a provider
 * @param pools the names of those that are pools. Their members are among the rest only once they are chosen.
 * @param reach the names, and every member of those pools
 * @param prices those of all together
 */
public record HandlerLimits(
        List<String> names,
        List<String> groups,
        List<Ledger> ledgers,
        boolean limited,
        boolean shared,
        boolean endFreesRoom,
        boolean startsAtOnce,
        long startWindow,
        List<String> breakers,
        List<String> units,
        List<String> metered,
        List<String> pools,
        List<String> reach,
        Prices prices) {

    /** Returns whether what runs cost in a unit is learned. */
    public boolean learns(String unit) {
        return units.contains(unit) || (unit.equals(Prices.MICROS) && !prices.isEmpty());
    }

    /** Returns whether a run's money is that of its metered calls. */
    public boolean pricesCalls() {
        return !metered.isEmpty() && !prices.isEmpty();
    }

    /** Returns whether a run is admitted with estimates. */
    public boolean estimated() {
        return !units.isEmpty() || !prices.isEmpty();
    }

    /**
     * Returns how long after it was called a handler counts as under way. Its thread may be held up before its first
     * line, and a window that began earlier would end too soon. It costs half a percent of the rate.
     */
    public long startGraceNanos() {
        return TimeUnit.MICROSECONDS.toNanos(Math.min(startWindow / 200, 100 * Micros.MILLISECOND));
    }
}
