package io.queuety.internal.claim;

import io.queuety.Explanation.Reason;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Obstacle;
import io.queuety.internal.limit.QueueResult;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claims;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.StartEstimator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Decides when each lane is tried next, so that a full limit costs nothing until it opens. */
final class PollSchedule {

    /** A claim that starts nothing is followed by this many times its length of rest, up to the next bound. */
    private static final int REST_FACTOR = 5;

    private static final long LONGEST_FLOOR = 100 * Micros.MILLISECOND;

    /**
     * When a claim ended, and the bounds of the rests after it.
     *
     * @param floor where a claim started nothing, not even new jobs bring the next one before this
     */
    private record Times(long now, long tookNanos, long floor, long latest) {}

    private final LaneStates states;
    private final StartEstimator estimator;
    private final ClaimSettings settings;
    private final Set<Quota> spent = new HashSet<>();
    private long revision;
    private int clockSteps;

    PollSchedule(LaneStates states, StartEstimator estimator, ClaimSettings settings) {
        this.states = states;
        this.estimator = estimator;
        this.settings = settings;
    }

    /** Returns the quotas that a worker which runs once has found full, and takes no more from. */
    Set<Quota> spentQuotas() {
        return spent;
    }

    /** Ends the rests that the news may have outdated. Returns whether a limit or pause has changed. */
    boolean endRests(ClusterView view, boolean newJobs, List<Demand> freed) {
        StoredLimits limits = view.limits();
        boolean limitsChanged = limits.revision() != revision;
        revision = limits.revision();
        states.keepOnly(view.stamp().clockSteps() == clockSteps ? view.lanes() : List.of());
        clockSteps = view.stamp().clockSteps();

        Map<String, List<Demand>> freedByGroup =
                freed.stream().collect(Collectors.groupingBy(demand -> limits.group(demand.handler())));
        for (Lane lane : states.lanes()) {
            List<Demand> freedHere = freedByGroup.isEmpty()
                    ? List.of()
                    : limits.limitsOf(lane).groups().stream()
                            .flatMap(group -> freedByGroup.getOrDefault(group, List.of()).stream())
                            .toList();
            if (limitsChanged || !freedHere.isEmpty()) {
                states.timer(lane).end();
            } else if (newJobs) {
                states.timer(lane).onNewJobs();
            }
            if (lane.keyed()) {
                freedHere.forEach(demand -> states.keys(lane).onRoomFreed(demand.key()));
                if (limitsChanged || newJobs) {
                    states.keys(lane).onChange();
                }
            }
        }
        return limitsChanged;
    }

    /** Takes whether the claim was from this lane alone. */
    void afterUnlimitedClaim(Claims.NextJobs asked, Claims.Taken taken, boolean alone, long now) {
        LaneTimer timer = states.timer(asked.lane().lane());
        if (taken.claims().isEmpty() && asked.count() > 0) {
            // Other workers had locked them all.
            timer.contended(now);
        } else if (alone && taken.claims().size() < asked.count() && taken.nextDue() > now) {
            timer.restUntil(new NextLook(Math.min(taken.nextDue(), now + settings.sleepMicros()), true), 0, true);
        } else {
            timer.briefly(0);
        }
    }

    void afterLimitedClaim(List<DueLane> tried, LimitedClaim.Result claim, long tookNanos) {
        List<QueueResult> results = claim.selection().results();
        ToLongFunction<QueueResult> opening = openings(results, claim.usage());
        passTurns(results, opening);

        long ended = claim.usage().now() + tookNanos / 1_000;
        // Room that was left to another worker may stay unused, and no signal tells of it.
        long longest = results.stream().anyMatch(QueueResult::leftToOthers)
                ? Math.min(settings.sleepMicros(), RoomOffers.LEAST_PATIENCE)
                : settings.sleepMicros();
        Times times = new Times(
                claim.usage().now(),
                tookNanos,
                ended + Math.min(LONGEST_FLOOR, REST_FACTOR * tookNanos / 1_000),
                ended + longest);
        Map<Lane, List<QueueResult>> byLane = results.stream()
                .collect(Collectors.groupingBy(result -> result.queue().lane()));
        Set<DueLane> tookPart = Set.copyOf(claim.lanes());
        for (DueLane due : tried) {
            List<QueueResult> own = byLane.getOrDefault(due.lane(), List.of());
            if (due.limited() && !tookPart.contains(due)) {
                states.timer(due.lane()).contended(ended);
            } else if (due.splitByKey()) {
                restKeys(due.lane(), own, opening, times);
            } else if (due.limited()) {
                restLane(due.lane(), own, opening, times);
            }
        }
    }

    NextLook nextLook(DueLanes due, long now) {
        return due.own()
                .map(states::timer)
                .map(timer -> new NextLook(timer.until(), !timer.unsettled()))
                .reduce(new NextLook(Math.min(due.nextChange(), now + settings.sleepMicros()), true), NextLook::and);
    }

    /** Returns the first instant at which each refusal may end. */
    private ToLongFunction<QueueResult> openings(List<QueueResult> results, Usage usage) {
        Set<Quota> full = results.stream()
                .flatMap(result -> result.refusedAs(Reason.LIMITED))
                .map(QuotaUsage::quota)
                .collect(Collectors.toSet());
        if (settings.once()) {
            spent.addAll(full);
        }
        Map<Quota, Long> leaving = estimator.firstToLeave(usage, full);
        // A quota that is too full for one job may only make another wait for its slot.
        return result -> LongStream.concat(
                        result.refusal().quotas().stream()
                                .mapToLong(used -> used.atConcurrency() ? Micros.NEVER : used.nextSlot()),
                        result.refusedAs(Reason.LIMITED).mapToLong(used -> leaving.getOrDefault(used.quota(), 0L)))
                .reduce(result.refusal().pause().map(Obstacle::until).orElse(0L), Math::max);
    }

    private void passTurns(List<QueueResult> results, ToLongFunction<QueueResult> opening) {
        for (QueueResult result : results) {
            Lane lane = result.queue().lane();
            if (!result.queue().key().isEmpty()) {
                states.keys(lane).record(result, opening);
            } else if (result.served()) {
                states.endKeylessTurn(lane.handler());
            }
        }
    }

    private void restLane(Lane lane, List<QueueResult> results, ToLongFunction<QueueResult> opening, Times times) {
        if (results.isEmpty() || !results.get(0).refused()) {
            states.timer(lane).briefly(0);
            return;
        }
        // The end of a run in another process comes with no signal of its own.
        boolean atConcurrency =
                results.get(0).refusedAs(Reason.CONCURRENCY).findAny().isPresent();
        NextLook next = new NextLook(
                Math.min(opening.applyAsLong(results.get(0)), times.latest()), !awaitsSlot(results, times.now()));
        states.timer(lane).restUntil(next, 0, atConcurrency);
    }

    private void restKeys(Lane lane, List<QueueResult> results, ToLongFunction<QueueResult> opening, Times times) {
        KeyRotation keys = states.keys(lane);
        boolean mostlyFull =
                2 * results.stream().filter(QueueResult::refusedForItsKey).count() > results.size();
        keys.afterClaim(mostlyFull ? times.tookNanos() : 0);

        boolean served = results.stream().anyMatch(QueueResult::served);
        OptionalLong sharedOpening = results.stream()
                .filter(result -> result.refused() && !result.refusedForItsKey())
                .mapToLong(opening)
                .min();
        // Where a limit that all keys share is full, looking at more of them would not help.
        NextLook next = sharedOpening.isPresent() && !served
                ? new NextLook(Math.min(sharedOpening.getAsLong(), keys.nextOpening()), true)
                : keys.nextLook(times.now());
        states.timer(lane)
                .restUntil(
                        next.and(new NextLook(times.latest(), !awaitsSlot(results, times.now()))),
                        served ? 0 : times.floor(),
                        true);
    }

    /** A worker that runs once waits for a paced start that is near. */
    private boolean awaitsSlot(List<QueueResult> results, long now) {
        return settings.once()
                && results.stream()
                        .anyMatch(result ->
                                result.refusedAs(Reason.LIMITED).findAny().isEmpty()
                                        && result.refusedAs(Reason.PACED)
                                                .anyMatch(used -> used.nextSlot() - now <= settings.sleepMicros()));
    }
}
