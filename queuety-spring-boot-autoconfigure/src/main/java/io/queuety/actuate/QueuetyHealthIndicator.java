package io.queuety.actuate;

import io.queuety.internal.lease.Lease;
import io.queuety.internal.store.Leases.Held;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import java.util.List;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.dao.DataAccessException;

/**
 * Up while this process can read Queuety's tables, and if it is a worker, write them. It counts no jobs, so a backlog
 * does not slow a probe.
 */
final class QueuetyHealthIndicator extends AbstractHealthIndicator {

    private final LimitInspector inspector;
    private final Lease lease;

    QueuetyHealthIndicator(LimitInspector inspector, Lease lease) {
        super("Queuety cannot use its tables");
        this.inspector = inspector;
        this.lease = lease;
    }

    @Override
    protected void doHealthCheck(Health.Builder health) {
        try {
            lease.checkRenewable();
        } catch (DataAccessException e) {
            // The pool reports only its time-out, and the driver's word that it finds no primary lies below that.
            health.withDetail("cause", String.valueOf(e.getMostSpecificCause().getMessage()));
            throw e;
        }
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
