package io.queuety.internal.limiter;

import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Way;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.registry.Estimates;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Admission;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One caller's request for a permit.
 *
 * @param held the limits in which the caller's run already has a place, and so is within their concurrency
 * @param waived the limits that it does not count in: those in which a call can use that place, and those that do not meter it
 * @param awaited the quotas that have refused it so far, in which jobs leave it room
 * @param call what only a metered call has
 * @param since when its caller began to wait, as a {@link System#nanoTime()}; 0 for one that does not
 */
record PermitAsk(
        Demand demand,
        Cost cost,
        Set<String> held,
        Set<String> waived,
        Patience patience,
        Set<NameAndKey> awaited,
        Call call,
        long since) {

    /** What the caller does about a limit without room. */
    enum Patience {
        GIVES_UP,
        WAITS,
        /** Its request has already been sent, and counts with or without room. */
        IS_PAST
    }

    /**
     * What the claim must know of a metered call.
     *
     * @param least what it surely takes in each unit, where its cost is only an estimate
     * @param setAside what its run was admitted with, which makes way for it
     * @param budgets those that pay for it, whether or not it counts in their other ledgers
     * @param firstOfJob whether a job makes it before any other, and so loses little by being deferred
     */
    record Call(Map<String, Long> least, List<Admission> setAside, Set<String> budgets, boolean firstOfJob) {

        static final Call NONE = new Call(Map.of(), List.of(), Set.of(), false);
    }

    PermitAsk(Demand demand, Cost cost, Set<String> held, Set<String> waived, Patience patience, Call call) {
        this(demand, cost, held, waived, patience, Set.of(), call, patience == Patience.WAITS ? System.nanoTime() : 0);
    }

    static PermitAsk of(Demand demand, Cost cost, Patience patience) {
        return new PermitAsk(demand.by(Demand.Taker.PERMIT), cost, Set.of(), Set.of(), patience, Call.NONE);
    }

    boolean waits() {
        return patience == Patience.WAITS;
    }

    boolean metered() {
        return demand.taker() == Demand.Taker.CALL;
    }

    PermitAsk refusedBy(Set<NameAndKey> quotas) {
        Set<NameAndKey> all = new HashSet<>(awaited);
        all.addAll(quotas);
        return new PermitAsk(
                demand,
                cost,
                held,
                waived,
                patience,
                all,
                new Call(call.least(), List.of(), call.budgets(), call.firstOfJob()),
                since);
    }

    /** Returns this request with the cost that it is entered with. */
    PermitAsk estimated(EffectiveLimits limits) {
        return new PermitAsk(
                demand, new Estimates(limits, demand).admitted(cost), held, waived, patience, awaited, call, since);
    }

    /** Returns this request under some members of its pools. */
    PermitAsk under(Demand chosen) {
        return new PermitAsk(chosen, cost, held, waived, patience, awaited, call, since);
    }

    /** Returns how much longer it must wait before one of its ways is open. */
    Duration untilOpen(Way way) {
        return Micros.duration(Math.max(0, way.opensAfter() - (waits() ? (System.nanoTime() - since) / 1_000 : 0)));
    }

    /** Returns the names of the limits that the permit would count in. */
    List<String> names(StoredLimits limits) {
        return limits.limitsOf(demand).names().stream()
                .filter(name -> !waived.contains(name))
                .toList();
    }

    /** Where its run has a place, that stands for it among a provider's runs, and reports its tokens to other limits. */
    boolean countsIn(Ledger ledger, StoredLimits limits) {
        String name = ledger.name();
        if (metered() && ledger.isMoney()) {
            return call.budgets().contains(name);
        }
        return !waived.contains(name)
                && (!held.contains(name)
                        || (limits.provider(name).isPresent()
                                ? limits.countsCalls(ledger)
                                : !limits.units(name).contains(ledger.unit())));
    }

    /** Returns why a call is too large for one of these quotas even when that is empty. */
    Optional<String> neverFits(List<QuotaUsage> quotas) {
        return quotas.stream()
                .map(QuotaUsage::quota)
                .filter(quota -> quota.estimated()
                        && (quota.meter() == null || quota.meter().statedAt() != 0))
                .filter(quota -> call.least().getOrDefault(quota.ledger().unit(), 0L) > quota.allowed(true))
                .findFirst()
                .map(quota -> "The call needs at least "
                        + call.least().get(quota.ledger().unit()) + " in the unit '"
                        + quota.ledger().unit()
                        + "', and the limit '" + quota.name() + "' allows " + quota.allowed(true)
                        + " in a whole window. Send a shorter prompt, ask for fewer tokens, or get a larger quota.");
    }
}
