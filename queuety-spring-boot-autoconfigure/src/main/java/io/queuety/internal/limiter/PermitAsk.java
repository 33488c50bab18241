package io.queuety.internal.limiter;

import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.registry.StoredLimits;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One caller's request for a permit.
 *
 * @param held the limits in which the caller's run already has a place, and so is within their concurrency
 * @param waived those of them in which the call can use that place
 * @param waits whether the caller waits for room
 * @param awaited the quotas that have refused it so far, in which jobs leave it room
 */
record PermitAsk(
        Demand demand, Cost cost, Set<String> held, Set<String> waived, boolean waits, Set<NameAndKey> awaited) {

    static PermitAsk of(Demand demand, Cost cost, boolean waits) {
        return new PermitAsk(demand, cost, Set.of(), Set.of(), waits, Set.of());
    }

    PermitAsk refusedBy(Set<NameAndKey> quotas) {
        Set<NameAndKey> all = new HashSet<>(awaited);
        all.addAll(quotas);
        return new PermitAsk(demand, cost, held, waived, waits, all);
    }

    /** Returns the names of the limits that the permit would count in. */
    List<String> names(StoredLimits limits) {
        return limits.limitsOf(demand).names().stream()
                .filter(name -> !waived.contains(name))
                .toList();
    }
}
