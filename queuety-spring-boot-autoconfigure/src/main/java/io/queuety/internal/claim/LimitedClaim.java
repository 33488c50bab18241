package io.queuety.internal.claim;

import io.queuety.internal.limit.Capacity;
import io.queuety.internal.limit.JobSelector;
import io.queuety.internal.limit.Selection;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
import io.queuety.internal.usage.ClusterView;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Claims jobs under limits, in one transaction: lock, read, decide, write. */
final class LimitedClaim {

    /**
     * What one transaction did.
     *
     * @param lanes those that took part: the unlimited ones, and those whose locks it got
     * @param claims of the picks under limits; the other picks are still to be claimed
     */
    record Result(List<DueLane> lanes, Usage usage, Selection selection, List<Claim> claims, Unstartable unstartable) {}

    private final Store store;
    private final LimitRegistry registry;
    private final CandidateReader candidateReader;
    private final BiFunction<Transaction, EffectiveLimits, Usage> usageReader;
    private final RoomOffers offers;
    private final PollSchedule schedule;

    LimitedClaim(
            Store store,
            LimitRegistry registry,
            CandidateReader candidateReader,
            BiFunction<Transaction, EffectiveLimits, Usage> usageReader,
            RoomOffers offers,
            PollSchedule schedule) {
        this.store = store;
        this.registry = registry;
        this.candidateReader = candidateReader;
        this.usageReader = usageReader;
        this.offers = offers;
        this.schedule = schedule;
    }

    Result claim(List<DueLane> lanes, ClusterView view, Capacity capacity, long lease) {
        candidateReader.findKeys(store, lanes, view.now(), capacity);
        long began = System.nanoTime();
        Result result = store.inTransaction(tx -> claim(tx, lanes, view.limits(), capacity, lease));
        schedule.afterLimitedClaim(lanes, result, System.nanoTime() - began);
        return result;
    }

    private Result claim(Transaction tx, List<DueLane> due, StoredLimits polled, Capacity capacity, long lease) {
        LockedLimits locked = tx.tryLock(limitNames(due, polled));
        long now = locked.stamp().now();
        StoredLimits stored = registry.at(tx, locked.stamp());
        List<DueLane> lanes = offers.withoutIgnored(covered(due, stored, locked), locked);

        Candidates candidates = candidateReader.read(tx, lanes, stored, locked.turns(), now, capacity);
        EffectiveLimits limits = EffectiveLimits.read(tx, stored, locked.stamp(), candidates.demands());
        Usage usage =
                behindWaitingCallers(usageReader.apply(tx, limits), limits).filling(schedule.spentQuotas());

        Selection selection = JobSelector.select(candidates.queues(), usage, capacity);

        SelectionWriter writer = new SelectionWriter(tx, stored, locked, selection);
        List<Claim> claims = writer.claim(lanes, new Claimant(lease, now, selection.prefetchedLanes(capacity)));
        offers.note(lanes, selection, usage, writer.saveTurns());
        return new Result(
                lanes,
                usage,
                selection,
                claims,
                new Unstartable(writer.moveAside(candidates.inTheWay(), usage), candidates.expired(), now));
    }

    private static Usage behindWaitingCallers(Usage usage, EffectiveLimits limits) {
        return limits.hasWaitingCallers() ? usage.with(limits::behindWaitingCallers) : usage;
    }

    private static Set<String> limitNames(List<DueLane> lanes, StoredLimits limits) {
        return lanes.stream()
                .filter(DueLane::limited)
                .flatMap(due -> limits.limitsOf(due.lane()).names().stream())
                .collect(Collectors.toSet());
    }

    /** Leaves out the lanes one of whose limits another process has locked. */
    private static List<DueLane> covered(List<DueLane> lanes, StoredLimits limits, LockedLimits locked) {
        return lanes.stream()
                .filter(due -> !due.limited()
                        || locked.covers(limits.limitsOf(due.lane()).names()))
                .toList();
    }
}
