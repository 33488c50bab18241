package io.queuety.internal.usage;

import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.Stamp;
import java.util.List;

/** The waiting lanes and the stored limits at one instant. */
public record ClusterView(Stamp stamp, StoredLimits limits, List<LaneHead> lanes) {

    public long now() {
        return stamp.now();
    }
}
