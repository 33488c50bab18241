package io.queuety.internal.claim;

import io.queuety.internal.limit.CandidateQueue.Use;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.QueueResult;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Room;
import io.queuety.internal.limit.Selection;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.ClusterView;
import java.util.List;
import java.util.Map;

/**
 * Lets lanes that only other workers serve have their turns under a shared limit. This worker leaves their share of the
 * room, and takes it after all if nobody comes for it: those workers may be busy, frozen or gone.
 */
final class RoomOffers {

    static final long LEAST_PATIENCE = 100 * Micros.MILLISECOND;

    private static final long MOST_PATIENCE = 2 * Micros.SECOND;
    private static final long WORKERS_TRUSTED = Micros.SECOND;

    private final Store store;
    private final LaneStates states;
    private List<Leases.Held> workers = List.of();
    private long workersReadAt;

    RoomOffers(Store store, LaneStates states) {
        this.store = store;
        this.states = states;
    }

    /** Returns those of these lanes that some live worker serves. */
    List<LaneHead> servedElsewhere(List<LaneHead> lanes, ClusterView view) {
        if (!lanes.isEmpty() && Math.abs(view.now() - workersReadAt) > WORKERS_TRUSTED) {
            workers = store.leases().liveWorkers(view.now());
            workersReadAt = view.now();
        }
        return lanes.stream()
                .filter(head ->
                        workers.stream().anyMatch(worker -> view.limits().isServedBy(head.lane(), worker.holder())))
                .toList();
    }

    /** Leaves out the other workers' lanes that have not used the room that they were left. */
    List<DueLane> withoutIgnored(List<DueLane> lanes, LockedLimits locked) {
        return lanes.stream()
                .filter(due -> due.use() != Use.LEAVE
                        || states.offer(due.lane())
                                .stands(
                                        due.head(),
                                        locked.turns().getOrDefault(due.lane().handler(), 0L),
                                        locked.stamp().now()))
                .toList();
    }

    /** Notes the room that a selection has left, and the turns that this worker has moved itself. */
    void note(List<DueLane> lanes, Selection selection, Usage usage, Map<String, Long> ownTurns) {
        for (QueueResult result : selection.results()) {
            if (result.leftToOthers()) {
                states.offer(result.queue().lane())
                        .made(usage.now(), patience(usage.room(result.queue().demand())));
            }
        }
        for (DueLane due : lanes) {
            if (due.use() == Use.LEAVE && ownTurns.containsKey(due.lane().handler())) {
                states.offer(due.lane()).expectTurn(ownTurns.get(due.lane().handler()));
            }
        }
    }

    /** Waiting wastes quota, so it lasts a fiftieth of the time in which room comes back. */
    private static long patience(Room room) {
        return Math.max(
                LEAST_PATIENCE,
                room.quotas().stream()
                        .map(QuotaUsage::quota)
                        .mapToLong(quota -> quota.window() / (quota.paced() ? quota.allowed(true) : 1) / 50)
                        .reduce(MOST_PATIENCE, Math::min));
    }
}
