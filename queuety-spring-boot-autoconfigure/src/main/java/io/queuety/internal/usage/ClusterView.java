package io.queuety.internal.usage;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.Stamp;
import java.util.List;
import java.util.Optional;

/** The waiting lanes and the stored limits at one instant. */
public record ClusterView(Stamp stamp, StoredLimits limits, List<LaneHead> lanes) {

    public long now() {
        return stamp.now();
    }

    /** Returns a lane with its first job, unless it has none that waits. */
    public Optional<LaneHead> lane(long id) {
        return lanes.stream().filter(head -> head.lane().id() == id).findFirst();
    }

    /** Returns the lanes whose jobs take from a limit, through their handler or by naming it. */
    public List<Lane> lanesUnder(String limit) {
        return lanes.stream()
                .map(LaneHead::lane)
                .filter(lane -> limits.limitsOf(lane).reach().contains(limit))
                .toList();
    }
}
