package io.queuety.internal.claim;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.handler.Handlers;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.limit.CandidateQueue.Use;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.HandlerLimits;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.usage.ClusterView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Sorts one poll's lanes by what this worker should do about them. */
final class LaneClassifier {

    /** A change of limits binds within a second, also where no signal announces it. */
    private static final long LONGEST_HELD = Micros.SECOND;

    private final Handlers handlers;
    private final Lease lease;
    private final LaneStates states;
    private final RoomOffers offers;

    LaneClassifier(Handlers handlers, Lease lease, LaneStates states, RoomOffers offers) {
        this.handlers = handlers;
        this.lease = lease;
        this.states = states;
        this.offers = offers;
    }

    DueLanes classify(ClusterView view, Capacity capacity) {
        StoredLimits limits = view.limits();
        long now = view.now();
        List<DueLane> lanes = new ArrayList<>();
        List<LaneHead> resting = new ArrayList<>();
        List<LaneHead> ofOthers = new ArrayList<>();
        long nextChange = Micros.NEVER;
        for (LaneHead head : view.lanes()) {
            Lane lane = head.lane();
            long pausedUntil = limits.heldUntil(lane);
            boolean served = limits.isServedBy(lane, lease.holder());
            if (served && capacity.freeOf(limits.queue(lane.handler(), lane.queue())) == 0) {
                // The end of one of its queue's runs brings the next round.
                continue;
            }
            if (!served) {
                if (Math.max(head.first().runAt(), pausedUntil) <= now
                        && limits.limitsOf(lane).shared()) {
                    ofOthers.add(head);
                }
            } else if (head.first().runAt() > now) {
                nextChange = Math.min(nextChange, head.first().runAt());
            } else if (pausedUntil > now) {
                nextChange = Math.min(nextChange, Math.min(pausedUntil, now + LONGEST_HELD));
            } else if (states.timer(lane).until() > now) {
                nextChange = Math.min(nextChange, now + LONGEST_HELD);
                resting.add(head);
            } else {
                lanes.add(own(head, view, capacity));
            }
        }

        // All who share a limit are selected from together, or a lane would lose its priority and its turn.
        Set<String> groups = lanes.stream()
                .filter(DueLane::limited)
                .flatMap(due -> limits.limitsOf(due.lane()).groups().stream())
                .collect(Collectors.toSet());
        Predicate<LaneHead> sharing = head ->
                !Collections.disjoint(groups, limits.limitsOf(head.lane()).groups())
                        && limits.isLimited(head.lane(), now);
        resting.stream().filter(sharing).forEach(head -> lanes.add(own(head, view, capacity)));
        offers.servedElsewhere(ofOthers.stream().filter(sharing).toList(), view)
                .forEach(head -> lanes.add(new DueLane(head, Use.LEAVE, true)));
        return new DueLanes(
                lanes,
                resting.stream().filter(sharing.negate()).map(LaneHead::lane).toList(),
                nextChange);
    }

    private DueLane own(LaneHead head, ClusterView view, Capacity capacity) {
        String handler = head.lane().handler();
        HandlerLimits limits = view.limits().limitsOf(head.lane());
        boolean limited = view.limits().isLimited(head.lane(), view.now());
        // A place in a pace, a concurrency or a queue's threads is for starting now. A transactional job's row must not
        // be written while it runs, which a prefetched one's may be.
        boolean prefetch = !limits.paced()
                && !capacity.freeOfQueues()
                        .containsKey(view.limits().queue(handler, head.lane().queue()))
                && !limits.endFreesRoom()
                && (capacity.prefetchLimited() || !limited)
                && !requireNonNull(handlers.byName().get(handler)).settings().transactional();
        return new DueLane(head, prefetch ? Use.PREFETCH : Use.START, limited);
    }
}
