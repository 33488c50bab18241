package io.queuety.actuate;

import io.queuety.internal.store.Leases.Held;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import java.util.List;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/** Up while this process can read Queuety's tables. It counts no jobs, so a backlog does not slow a probe. */
final class QueuetyHealthIndicator extends AbstractHealthIndicator {

    private final LimitInspector inspector;

    QueuetyHealthIndicator(LimitInspector inspector) {
        super("Queuety cannot read its tables");
        this.inspector = inspector;
    }

    @Override
    protected void doHealthCheck(Health.Builder health) {
        ClusterView view = inspector.view();
        List<Held> workers = inspector.liveWorkers(view);
        List<String> unserved = view.lanes().stream()
                .filter(head -> head.first().runAt() <= view.now())
                .map(LaneHead::lane)
                .filter(lane ->
                        workers.stream().noneMatch(worker -> view.limits().isServedBy(lane, worker.holder())))
                .map(lane -> lane.handler())
                .distinct()
                .sorted()
                .toList();
        health.up().withDetail("workers", workers.size()).withDetail("handlersWithoutWorker", unserved);
    }
}
