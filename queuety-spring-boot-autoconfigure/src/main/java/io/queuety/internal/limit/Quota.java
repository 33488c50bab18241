package io.queuety.internal.limit;

import io.queuety.CountFrom;
import io.queuety.Limit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One limit as it applies to one key, or to all jobs together.
 *
 * @param members the handlers, and names of permits, whose runs count
 * @param key the key whose runs count, which is empty for jobs without one; null where all count
 * @param concurrency 0 where it is not limited
 * @param declaredMax the max that holds when nothing is registered
 */
public record Quota(
        String name,
        List<String> members,
        @Nullable String key,
        @Nullable Limit rate,
        int concurrency,
        long declaredMax) {

    /** Returns the quota of a limit that a job carries. */
    public static Quota carried(String handler, Limit limit) {
        return new Quota(handler, List.of(handler), null, limit, 0, limit.max());
    }

    /** Returns a limit with other numbers and the same settings. */
    public static Limit renumbered(@Nullable Limit limit, Limit numbers) {
        return limit == null
                ? numbers
                : numbers.countFailures(limit.countFailures())
                        .countFrom(limit.countFrom())
                        .paced(limit.paced())
                        .perKey(limit.perKey())
                        .weighted(limit.weighted())
                        .reserve(Math.min(limit.reserve(), numbers.max() - 1));
    }

    // A round looks each quota up many times, and these two nearly always tell quotas apart.
    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Objects.hashCode(key);
    }

    public long window() {
        return rate == null ? 0 : Micros.of(rate.window());
    }

    public boolean weighted() {
        return rate != null && rate.weighted();
    }

    public boolean paced() {
        return rate != null && rate.paced();
    }

    public boolean fromStart() {
        return rate != null && rate.countFrom() == CountFrom.START;
    }

    public boolean countsFailures() {
        return rate != null && rate.countFailures();
    }

    /** Returns what a job of this cost takes. */
    public long amount(long cost) {
        return weighted() ? cost : 1;
    }

    /** Returns how much may be in use once a job has started; only a privileged one may use the reserve. */
    public long allowed(boolean privileged) {
        return rate == null ? Long.MAX_VALUE : rate.max() - (privileged ? 0 : rate.reserve());
    }

    /** Returns whether this cost does not fit even an empty window. */
    public boolean tooLarge(long cost, boolean privileged) {
        return amount(cost) > allowed(privileged);
    }

    /** Returns why this cost cannot fit the declared limit either, or null if it can. A registered one may be lifted. */
    public @Nullable String neverFits(long cost, boolean privileged) {
        if (rate == null || !tooLarge(cost, privileged)) {
            return null;
        }
        long reserve = privileged ? 0 : rate.reserve();
        if (cost <= declaredMax - reserve) {
            return null;
        }
        return "The cost " + cost + " is above the max of " + Math.max(declaredMax, rate.max()) + " of the limit '"
                + name + "'" + (reserve > 0 ? ", less its reserve of " + reserve : "")
                + ". Split the work, or raise the limit.";
    }
}
