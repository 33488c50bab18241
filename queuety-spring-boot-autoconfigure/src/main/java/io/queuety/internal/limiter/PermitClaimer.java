package io.queuety.internal.limiter;

import io.queuety.internal.lease.HeldClaims;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Room;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.registry.LimitDeclarer;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.Claims.NewPermit;
import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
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

/** Claims permits. A permit is a claim without a job, so it needs the same room and is counted like any run. */
public final class PermitClaimer {

    private static final int MOST_REMEMBERED = 10_000;

    /** What one transaction decided: a claim for each request that had room, and the room that each request met. */
    private record Decision(Usage usage, List<Room> rooms, List<Claim> claims) {}

    private final Store store;
    private final LimitRegistry registry;
    private final LimitDeclarer declarer;
    private final UsageReader usageReader;
    private final Lease lease;
    private final HeldClaims held;
    private final Set<Demand> refusedLast = ConcurrentHashMap.newKeySet();

    public PermitClaimer(
            Store store,
            LimitRegistry registry,
            LimitDeclarer declarer,
            UsageReader usageReader,
            Lease lease,
            HeldClaims held) {
        this.store = store;
        this.registry = registry;
        this.declarer = declarer;
        this.usageReader = usageReader;
        this.lease = lease;
        this.held = held;
    }

    /** Answers the requests in order. */
    List<PermitAnswer> claim(List<NewPermit> requests) {
        Map<NewPermit, PermitAnswer> refusals = refuseWithoutLock(requests);
        List<NewPermit> open = requests.stream()
                .filter(request -> !refusals.containsKey(request))
                .toList();
        Iterator<PermitAnswer> decided =
                open.isEmpty() ? Collections.emptyIterator() : claimLocked(open).iterator();
        return requests.stream()
                .map(request -> refusals.containsKey(request) ? refusals.get(request) : decided.next())
                .toList();
    }

    /** Callers that keep asking for a full key would otherwise keep its limit's lock from the jobs of every other key. */
    private Map<NewPermit, PermitAnswer> refuseWithoutLock(List<NewPermit> requests) {
        List<NewPermit> doubtful = requests.stream()
                .filter(request -> refusedLast.contains(demand(request)))
                .distinct()
                .toList();
        Map<NewPermit, PermitAnswer> refusals = new HashMap<>();
        if (!doubtful.isEmpty()) {
            Stamp stamp = store.limits().stamp();
            Usage usage = usageReader.read(
                    store, EffectiveLimits.read(store, registry.at(store, stamp), stamp, demands(doubtful)));
            for (NewPermit request : doubtful) {
                Room room = usage.room(demand(request));
                if (room.admits(request.cost(), true)) {
                    refusedLast.remove(demand(request));
                } else {
                    refusals.put(request, refusal(request, room, usage));
                }
            }
        }
        return refusals;
    }

    private List<PermitAnswer> claimLocked(List<NewPermit> requests) {
        Optional<Decision> made = Optional.empty();
        while (made.isEmpty()) {
            if (lacksDeclaration(registry.last(), requests)) {
                declarer.sync(lease.workerSince());
            }
            while (lease.valid().isEmpty()) {
                lease.renew();
            }
            made = held.claiming(
                    () -> store.inTransaction(tx -> decide(tx, requests)),
                    result -> result.map(Decision::claims).orElse(List.of()));
        }
        Decision decision = made.get();
        Iterator<Claim> claims = decision.claims().iterator();
        Map<NewPermit, PermitAnswer> refusals = new HashMap<>();
        List<PermitAnswer> answers = new ArrayList<>();
        for (NewPermit request : requests) {
            Room room = decision.rooms().get(answers.size());
            if (!room.admits(request.cost(), true)) {
                answers.add(refusals.computeIfAbsent(request, same -> refusal(request, room, decision.usage())));
            } else {
                answers.add(
                        room.quotas().isEmpty()
                                ? new PermitAnswer.Unlimited()
                                : new PermitAnswer.Granted(claims.next()));
            }
        }
        return answers;
    }

    /** Returns nothing where what was locked is no longer what must be. */
    private Optional<Decision> decide(Transaction tx, List<NewPermit> requests) {
        LockedLimits locked = tx.lock(limitNames(registry.last(), requests));
        StoredLimits stored = registry.at(tx, locked.stamp());
        OptionalLong leaseId = lease.valid();
        List<String> needed = limitNames(stored, requests).stream()
                .filter(name -> stored.row(name).isPresent())
                .toList();
        if (leaseId.isEmpty() || lacksDeclaration(stored, requests) || !locked.covers(needed)) {
            return Optional.empty();
        }
        Usage usage = usageReader.readLocked(tx, EffectiveLimits.read(tx, stored, locked.stamp(), demands(requests)));

        Map<Quota, QuotaUsage> taken = new HashMap<>();
        List<Room> rooms = new ArrayList<>();
        List<NewPermit> granted = new ArrayList<>();
        for (NewPermit request : requests) {
            Room room = usage.room(demand(request)).with(taken);
            rooms.add(room);
            if (!room.quotas().isEmpty() && room.admits(request.cost(), true)) {
                room.quotas().forEach(used -> taken.put(used.quota(), used.afterStart(request.cost())));
                granted.add(request);
            }
        }

        tx.limits()
                .savePaces(taken.values().stream()
                        .filter(used -> used.quota().paced())
                        .toList());
        return Optional.of(new Decision(
                usage, rooms, tx.claims().open(granted, new Claimant(leaseId.getAsLong(), usage.now(), Set.of()))));
    }

    private PermitAnswer refusal(NewPermit request, Room room, Usage usage) {
        Optional<String> never = room.neverFits(request.cost(), true);
        if (never.isPresent()) {
            return new PermitAnswer.TooLarge(never.get());
        }
        if (refusedLast.size() >= MOST_REMEMBERED) {
            refusedLast.clear();
        }
        refusedLast.add(demand(request));
        return new PermitAnswer.Refused(new StartEstimator(store)
                .obstacle(usage, room, request.cost(), true)
                .orElseThrow()
                .waitFrom(usage.now()));
    }

    private boolean lacksDeclaration(StoredLimits limits, List<NewPermit> requests) {
        return requests.stream().map(NewPermit::name).distinct().anyMatch(name -> declarer.missingFrom(limits, name));
    }

    private static Set<String> limitNames(StoredLimits limits, List<NewPermit> requests) {
        return requests.stream()
                .flatMap(request -> limits.limitsOf(request.name()).names().stream())
                .collect(Collectors.toSet());
    }

    private static List<Demand> demands(List<NewPermit> requests) {
        return requests.stream().map(PermitClaimer::demand).toList();
    }

    private static Demand demand(NewPermit request) {
        return new Demand(request.name(), request.key(), null);
    }
}
