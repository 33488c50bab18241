package io.queuety.actuate;

import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Outlook;
import io.queuety.internal.store.Backlog.LaneHead;
import io.queuety.internal.store.Leases.Held;
import java.util.List;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/** Up while this process can read Queuety's tables. It counts no jobs, so a backlog does not slow a probe. */
final class QueuetyHealthIndicator extends AbstractHealthIndicator {

    private final Engine engine;

    QueuetyHealthIndicator(Engine engine) {
        super("Queuety cannot read its tables");
        this.engine = engine;
    }

    @Override
    protected void doHealthCheck(Health.Builder health) {
        Outlook outlook = new Outlook(engine);
        List<Held> workers = engine.catalogs().liveWorkers(outlook.now());
        List<String> unserved = outlook.lanes().stream()
                .filter(head -> head.first().runAt() <= outlook.now())
                .map(LaneHead::lane)
                .filter(lane -> workers.stream()
                        .noneMatch(worker -> worker.holder()
                                .serves(lane.handler(), outlook.catalog().queue(lane.handler(), lane.queue()))))
                .map(lane -> lane.handler())
                .distinct()
                .sorted()
                .toList();
        health.up().withDetail("workers", workers.size()).withDetail("handlersWithoutWorker", unserved);
    }
}
