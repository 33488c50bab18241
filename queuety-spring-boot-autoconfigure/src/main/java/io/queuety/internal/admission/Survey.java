package io.queuety.internal.admission;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Backlog.LaneHead;
import io.queuety.internal.store.Backlog.Poll;
import io.queuety.internal.store.Leases;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Sorts one poll's lanes by what this worker should do about them. */
final class Survey {

    /** A change of limits binds within a second, also where no signal announces it. */
    private static final long LONGEST_HELD = Micros.SECOND;

    private final List<Lane> free = new ArrayList<>();
    private final List<Lane> gated = new ArrayList<>();
    private final List<Lane> foreign = new ArrayList<>();
    private long next = Micros.NEVER;
    private boolean unsettled;

    Survey(Poll poll, Catalog catalog, Leases.Holder worker, LaneMemory memory) {
        long now = poll.stamp().now();
        List<Lane> resting = new ArrayList<>();
        for (LaneHead head : poll.lanes()) {
            Lane lane = head.lane();
            long pausedUntil = catalog.pausedUntil(lane.handler());
            if (!worker.serves(lane.handler(), catalog.queue(lane.handler(), lane.queue()))) {
                if (Math.max(head.first().runAt(), pausedUntil) <= now
                        && catalog.traits(lane.handler()).shared()
                        && catalog.gated(lane, now)) {
                    foreign.add(lane);
                }
            } else if (head.first().runAt() > now) {
                next = Math.min(next, head.first().runAt());
            } else if (pausedUntil > now) {
                holdUntil(pausedUntil, now);
            } else if (memory.rest(lane).until() > now) {
                holdUntil(memory.rest(lane).until(), now);
                unsettled |= memory.rest(lane).unsettled();
                resting.add(lane);
            } else {
                (catalog.gated(lane, now) ? gated : free).add(lane);
            }
        }
        // All who share a limit are planned together, or a resting lane would lose its priority and its turn.
        Set<String> groups =
                gated.stream().map(lane -> catalog.group(lane.handler())).collect(Collectors.toSet());
        Predicate<Lane> sharing = lane -> groups.contains(catalog.group(lane.handler()));
        resting.stream()
                .filter(sharing)
                .filter(lane -> catalog.gated(lane, now))
                .forEach(gated::add);
        foreign.removeIf(sharing.negate());
    }

    /** Returns the due lanes that need no lock. */
    List<Lane> free() {
        return free;
    }

    /** Returns the due lanes that are under limits. */
    List<Lane> gated() {
        return gated;
    }

    /** Returns the due lanes that share those limits, and that this worker does not serve. */
    List<Lane> foreign() {
        return foreign;
    }

    /** Returns when the first of the other lanes is worth a look. */
    long next() {
        return next;
    }

    boolean unsettled() {
        return unsettled;
    }

    private void holdUntil(long until, long now) {
        next = Math.min(next, Math.min(until, now + LONGEST_HELD));
    }
}
