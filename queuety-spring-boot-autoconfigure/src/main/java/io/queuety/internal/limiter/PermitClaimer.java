package io.queuety.internal.limiter;

import io.queuety.internal.lease.HeldClaims;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.limit.Awaited;
import io.queuety.internal.limit.ClaimId;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Overtaking;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.limit.Way;
import io.queuety.internal.limiter.PermitSelector.Verdict;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.registry.LimitDeclarer;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Admission;
import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.Running;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
import io.queuety.internal.usage.BudgetWatch;
import io.queuety.internal.usage.StartEstimator;
import io.queuety.internal.usage.UsageReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Claims permits. A permit is a run without a job, so it needs the same room and is counted like any run. */
public final class PermitClaimer {

    private static final int MOST_REMEMBERED = 10_000;

    /** What one transaction decided on each request, and the entries of those that had room. */
    private record Decision(
            EffectiveLimits limits,
            Usage usage,
            List<PermitAsk> asks,
            List<List<Verdict>> verdicts,
            List<PermitAnswer.Granted> permits) {}

    private final Store store;
    private final LimitRegistry registry;
    private final LimitDeclarer declarer;
    private final UsageReader usageReader;
    private final BudgetWatch budgets;
    private final Lease lease;
    private final HeldClaims held;

    private final Overtaking overtaking = new Overtaking();
    private final Set<Demand> refusedLast = ConcurrentHashMap.newKeySet();

    public PermitClaimer(
            Store store,
            LimitRegistry registry,
            LimitDeclarer declarer,
            UsageReader usageReader,
            BudgetWatch budgets,
            Lease lease,
            HeldClaims held) {
        this.store = store;
        this.registry = registry;
        this.declarer = declarer;
        this.usageReader = usageReader;
        this.budgets = budgets;
        this.lease = lease;
        this.held = held;
    }

    /** A name with a typo would limit nothing. What this process read last may be out of date, so it asks before it refuses. */
    void refuseUndefined(Demand demand) {
        List<String> names = registry.last().limitsOf(demand).names();
        if (registry.last().undefined(names).isPresent()) {
            StoredLimits stored = registry.read(store);
            stored.undefined(names.stream()
                            .filter(name -> !declarer.missingFrom(stored, name))
                            .toList())
                    .ifPresent(name -> {
                        throw new IllegalArgumentException(
                                "A permit is asked of '" + name + "', and no handler or limit has that name."
                                        + " Correct the name, or define the limit under queuety.limits.");
                    });
        }
    }

    /** Refuses a request whose keys, pools or money do not fit its limits. It too asks the database first. */
    void refuseMisfit(PermitAsk ask) {
        if (registry.last().misfit(ask.demand(), ask.cost()).isPresent()) {
            declarer.sync(lease.workerSince());
            registry.last().misfit(ask.demand(), ask.cost()).ifPresent(fault -> {
                throw new IllegalArgumentException(
                        "The permit of '" + ask.demand().handler() + "' is refused. " + fault);
            });
        }
    }

    /** Returns the limits in force, among which are surely those of a demand. */
    StoredLimits declaring(Demand demand) {
        refuseUndefined(demand);
        if (lacksDeclaration(registry.last(), List.of(PermitAsk.of(demand, Cost.ONE, PermitAsk.Patience.WAITS)))) {
            declarer.sync(lease.workerSince());
        }
        return registry.last();
    }

    /** Answers the requests in order. */
    List<PermitAnswer> claim(List<PermitAsk> asks) {
        Map<PermitAsk, PermitAnswer> refusals = refuseWithoutLock(asks);
        List<PermitAsk> open =
                asks.stream().filter(ask -> !refusals.containsKey(ask)).toList();
        Iterator<PermitAnswer> decided = open.isEmpty()
                ? Collections.emptyIterator()
                : answers(claimLocked(open)).iterator();
        return asks.stream()
                .map(ask -> refusals.containsKey(ask) ? refusals.get(ask) : decided.next())
                .toList();
    }

    /** Callers that keep asking for a full key would otherwise keep its limit's lock from the jobs of every other key. */
    private Map<PermitAsk, PermitAnswer> refuseWithoutLock(List<PermitAsk> asks) {
        List<PermitAsk> doubtful = asks.stream()
                .filter(ask -> ask.awaited().isEmpty() && !ask.metered() && refusedLast.contains(ask.demand()))
                .distinct()
                .toList();
        Map<PermitAsk, PermitAnswer> refusals = new HashMap<>();
        if (!doubtful.isEmpty()) {
            Stamp stamp = store.limits().stamp();
            StoredLimits stored = registry.at(store, stamp);
            EffectiveLimits limits = EffectiveLimits.read(store, stored, stamp, demands(stored, doubtful));
            Usage usage = usageReader.read(store, limits);
            for (PermitAsk ask : doubtful) {
                List<Verdict> verdicts = new PermitSelector(usage, limits, overtaking).judge(ask);
                if (verdicts.get(0).granted()) {
                    refusedLast.remove(ask.demand());
                } else {
                    refusals.put(ask, refusal(ask, verdicts, limits, usage));
                }
            }
        }
        return refusals;
    }

    private Decision claimLocked(List<PermitAsk> asks) {
        Optional<Decision> made = Optional.empty();
        while (made.isEmpty()) {
            if (lacksDeclaration(registry.last(), asks)) {
                declarer.sync(lease.workerSince());
            }
            while (lease.valid().isEmpty()) {
                lease.renew();
            }
            made = held.holding(
                    () -> store.inTransaction(tx -> decide(tx, asks)),
                    result -> result.stream()
                            .flatMap(decision -> decision.permits().stream())
                            .map(permit -> permit.admission().claim())
                            .toList());
        }
        return made.get();
    }

    /** Returns nothing where what was locked is no longer what must be. */
    private Optional<Decision> decide(Transaction tx, List<PermitAsk> asks) {
        tx.leases().checkOneWriter();
        LockedLimits locked = tx.lock(limitNames(registry.last(), asks));
        StoredLimits stored = registry.at(tx, locked.stamp());
        OptionalLong leaseId = lease.valid();
        List<String> needed = limitNames(stored, asks).stream()
                .filter(name -> stored.row(name).isPresent())
                .toList();
        if (leaseId.isEmpty() || lacksDeclaration(stored, asks) || !locked.covers(needed)) {
            return Optional.empty();
        }
        tx.running()
                .close(asks.stream()
                        .flatMap(ask -> ask.call().setAside().stream())
                        .map(room -> new Running.Closing(room, null))
                        .toList());
        EffectiveLimits limits = EffectiveLimits.read(tx, stored, locked.stamp(), demands(stored, asks));
        Usage usage = usageReader.readLocked(tx, limits);
        PermitSelector selector = new PermitSelector(usage, limits, overtaking);
        CallEntries calls = new CallEntries(limits, usage);
        List<List<Verdict>> verdicts = asks.stream().map(selector::decide).toList();
        List<PermitAnswer.Granted> permits = verdicts.stream()
                .map(ways -> ways.get(0))
                .filter(verdict -> verdict.granted() && verdict.counts())
                .map(Verdict::ask)
                .map(ask -> new PermitAnswer.Granted(
                        ask.demand(),
                        ask.names(stored),
                        admit(ask, stored, leaseId.getAsLong(), usage.now()),
                        calls.enter(ask)))
                .toList();
        tx.limits().savePaces(selector.paces());
        selector.awaited().forEach((row, awaited) -> saveAwaited(tx, stored, row, awaited));
        calls.save(tx);
        tx.running().enter(permits.stream().map(PermitAnswer.Granted::admission).toList());
        return Optional.of(new Decision(limits, usage, asks, verdicts, permits));
    }

    private Admission admit(PermitAsk ask, StoredLimits limits, long leaseId, long now) {
        ClaimId id = held.newRun(leaseId);
        List<Ledger> ledgers = limits.ledgers(limits.limitsOf(ask.demand()).names()).stream()
                .filter(ledger -> ask.countsIn(ledger, limits))
                .toList();
        long sentAt = ask.metered() ? now + limits.limitsOf(ask.demand()).startGraceNanos() / 1_000 : Micros.NEVER;
        return new Admission(id, leaseId, now, ask.demand().keys(), ask.cost(), ledgers, sentAt);
    }

    private static void saveAwaited(Transaction tx, StoredLimits stored, NameAndKey row, Awaited awaited) {
        if (stored.needsKeysReadUntil(row.name(), awaited.until())) {
            tx.limits().readKeysUntil(row.name(), awaited.until());
        }
        tx.limits().lockKey(row);
        tx.limits().saveAwaited(row, awaited);
    }

    private List<PermitAnswer> answers(Decision decision) {
        Iterator<PermitAnswer.Granted> permits = decision.permits().iterator();
        Map<List<?>, PermitAnswer> refusals = new HashMap<>();
        List<PermitAnswer> answers = new ArrayList<>();
        for (PermitAsk ask : decision.asks()) {
            List<Verdict> verdicts = decision.verdicts().get(answers.size());
            Verdict verdict = verdicts.get(0);
            if (!verdict.granted()) {
                answers.add(refusals.computeIfAbsent(
                        verdicts.stream().map(Verdict::alike).toList(),
                        alike -> refusal(ask, verdicts, decision.limits(), decision.usage())));
            } else if (verdict.counts()) {
                budgets.onAdmitted(
                        decision.limits(),
                        decision.usage(),
                        verdict.ask().demand(),
                        verdict.ask().cost());
                answers.add(permits.next());
            } else {
                answers.add(new PermitAnswer.Unlimited());
            }
        }
        return answers;
    }

    private PermitAnswer refusal(PermitAsk ask, List<Verdict> verdicts, EffectiveLimits limits, Usage usage) {
        if (refusedLast.size() >= MOST_REMEMBERED) {
            refusedLast.clear();
        }
        refusedLast.add(ask.demand());
        PermitAnswer answer = new PermitRefusals(new StartEstimator(store), limits, usage).of(ask, verdicts);
        // No budget holds back what could not go out with any money.
        if (!(answer instanceof PermitAnswer.TooLarge)) {
            verdicts.forEach(met -> budgets.onRefused(
                    limits, usage, met.refusal().quotas(), met.ask().cost()));
        }
        return answer;
    }

    private boolean lacksDeclaration(StoredLimits limits, List<PermitAsk> asks) {
        return limitNames(limits, asks).stream().anyMatch(name -> declarer.missingFrom(limits, name));
    }

    private static Set<String> limitNames(StoredLimits limits, List<PermitAsk> asks) {
        return asks.stream()
                .flatMap(ask -> limits.limitsOf(ask.demand()).reach().stream())
                .collect(Collectors.toSet());
    }

    private static List<Demand> demands(StoredLimits limits, List<PermitAsk> asks) {
        return asks.stream()
                .flatMap(ask -> limits.ways(ask.demand()).stream())
                .map(Way::demand)
                .toList();
    }
}
