package io.queuety.internal.claim;

import io.queuety.Explanation.Reason;
import io.queuety.internal.bulk.BulkLanes;
import io.queuety.internal.claim.CandidateReader.Candidates;
import io.queuety.internal.limit.CandidateQueue;
import io.queuety.internal.limit.CandidateQueue.Use;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.limit.JobSelector;
import io.queuety.internal.limit.Overtaking;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Selection;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.polling.ClaimReport;
import io.queuety.internal.polling.DueLane;
import io.queuety.internal.polling.PollScheduler;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
import io.queuety.internal.usage.BudgetWatch;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.StartEstimator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Claims jobs under limits, in one transaction: lock, read, decide, write. */
final class LimitedClaim {

    /**
     * What one transaction did.
     *
     * @param lanes those that took part: the unlimited ones, and those whose locks it got
     * @param claims of the picks under limits; the other picks are still to be claimed
     * @param movedTurns the new turns of the handlers that it served
     */
    record Result(
            List<DueLane> lanes,
            Usage usage,
            Selection selection,
            List<Claim> claims,
            Map<String, Long> movedTurns,
            Unstartable unstartable) {}

    private final Store store;
    private final LimitRegistry registry;
    private final CandidateReader candidateReader;
    private final BiFunction<Transaction, EffectiveLimits, Usage> usageReader;
    private final StartEstimator estimator;
    private final BudgetWatch budgets;
    private final BulkLanes bulkLanes;
    private final PollScheduler scheduler;
    private final RoundClock clock;
    private final boolean once;
    private final Overtaking overtaking = new Overtaking();
    /** The quotas that a worker which runs once has found full, and takes no more from. */
    private final Set<Quota> spent = new HashSet<>();

    LimitedClaim(
            Store store,
            LimitRegistry registry,
            CandidateReader candidateReader,
            BiFunction<Transaction, EffectiveLimits, Usage> usageReader,
            StartEstimator estimator,
            BudgetWatch budgets,
            BulkLanes bulkLanes,
            PollScheduler scheduler,
            RoundClock clock,
            boolean once) {
        this.store = store;
        this.registry = registry;
        this.candidateReader = candidateReader;
        this.usageReader = usageReader;
        this.estimator = estimator;
        this.budgets = budgets;
        this.bulkLanes = bulkLanes;
        this.scheduler = scheduler;
        this.clock = clock;
        this.once = once;
    }

    Result claim(List<DueLane> lanes, ClusterView view, Capacity capacity, long lease) {
        candidateReader.findKeys(store, lanes, capacity);
        long began = clock.now();
        Result result = store.inTransaction(tx -> claim(tx, lanes, view.limits(), capacity, lease));
        long ended = clock.now();

        Set<Quota> full = fullQuotas(result.selection());
        if (once) {
            spent.addAll(full);
        }
        ClaimReport report = new ClaimReport(
                result.lanes(),
                result.usage(),
                result.selection(),
                result.movedTurns(),
                estimator.firstToLeave(result.usage(), full));
        scheduler.afterLimitedClaim(lanes, report, ended - began, ended);
        return result;
    }

    private Result claim(Transaction tx, List<DueLane> due, StoredLimits polled, Capacity capacity, long lease) {
        LockedLimits locked = tx.tryLock(limitNames(due, polled));
        long now = locked.stamp().now();
        StoredLimits stored = registry.at(tx, locked.stamp());
        List<DueLane> lanes = takingPart(due, stored, locked);

        Candidates candidates = candidateReader.read(tx, lanes, stored, locked.turns(), now, capacity);
        EffectiveLimits limits = EffectiveLimits.read(tx, stored, locked.stamp(), candidates.demands());
        Usage usage =
                behindWaitingCallers(usageReader.apply(tx, limits), limits).filling(spent);

        Selection selection = JobSelector.select(estimated(candidates.queues(), limits), usage, capacity, overtaking);

        budgets.onSelection(limits, usage, selection);
        SelectionWriter writer = new SelectionWriter(tx, limits, locked, selection, bulkLanes);
        List<Claim> claims = writer.claim(lanes, new Claimant(lease, now, selection.prefetchedLanes(capacity)));
        return new Result(
                lanes,
                usage,
                selection,
                claims,
                writer.saveTurns(),
                new Unstartable(
                        Stream.concat(
                                        candidates.unpriced().stream(),
                                        writer.moveAside(candidates.inTheWay(), usage).stream())
                                .toList(),
                        candidates.expired(),
                        now));
    }

    private static List<CandidateQueue> estimated(List<CandidateQueue> queues, EffectiveLimits limits) {
        return queues.stream()
                .map(queue -> queue.by(limits.costed(queue.ways())))
                .toList();
    }

    private static Usage behindWaitingCallers(Usage usage, EffectiveLimits limits) {
        return limits.hasWaitingCallers() ? usage.with(limits::behindWaitingCallers) : usage;
    }

    private static Set<String> limitNames(List<DueLane> lanes, StoredLimits limits) {
        return lanes.stream()
                .filter(DueLane::limited)
                .flatMap(due -> limits.limitsOf(due.lane()).reach().stream())
                .collect(Collectors.toSet());
    }

    /** Leaves out the lanes one of whose limits another process has locked, and others' that do not use their room. */
    private List<DueLane> takingPart(List<DueLane> lanes, StoredLimits limits, LockedLimits locked) {
        return lanes.stream()
                .filter(due -> !due.limited()
                        || locked.covers(limits.limitsOf(due.lane()).reach()))
                .filter(due -> due.use() != Use.LEAVE
                        || scheduler.leavesRoomTo(
                                due,
                                locked.turns().getOrDefault(due.lane().handler(), 0L),
                                locked.stamp().now()))
                .toList();
    }

    private static Set<Quota> fullQuotas(Selection selection) {
        return selection.results().stream()
                .flatMap(result -> result.refusedAs(Reason.LIMITED))
                .map(QuotaUsage::quota)
                .collect(Collectors.toSet());
    }
}
