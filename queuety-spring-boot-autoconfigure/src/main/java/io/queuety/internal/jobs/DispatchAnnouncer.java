package io.queuety.internal.jobs;

import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.NewJob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells workers and meters of new jobs, once those have committed. */
public final class DispatchAnnouncer {

    private static final Logger log = LoggerFactory.getLogger(DispatchAnnouncer.class);
    private static final int MOST_WARNINGS = 100;

    private record Destination(String handler, String queue) {}

    private final Handlers handlers;
    private final Wakeups wakeups;
    private final Telemetry telemetry;
    private final Set<String> unknownHandlers = ConcurrentHashMap.newKeySet();

    public DispatchAnnouncer(Handlers handlers, Wakeups wakeups, Telemetry telemetry) {
        this.handlers = handlers;
        this.wakeups = wakeups;
        this.telemetry = telemetry;
    }

    public void announce(List<NewJob> created) {
        later(created, false).run();
    }

    /** Returns the announcement, which holds on to no payload. Takes whether other processes know already. */
    Runnable later(List<NewJob> created, boolean notified) {
        Map<Destination, Integer> counts = new HashMap<>();
        created.forEach(job -> counts.merge(new Destination(job.handler(), job.queue()), 1, Integer::sum));
        return () -> {
            wakeups.afterCommit(notified);
            counts.forEach(this::tell);
        };
    }

    private void tell(Destination to, int jobs) {
        if (to.queue().isEmpty() && unknownHandlers.size() < MOST_WARNINGS && unknownHandlers.add(to.handler())) {
            handlers.whenScanned(() -> warnIfUnknown(to.handler()));
        }
        telemetry.tell(listener ->
                listener.dispatched(to.handler(), to.queue().isEmpty() ? Declaration.DEFAULT_QUEUE : to.queue(), jobs));
    }

    private void warnIfUnknown(String handler) {
        if (!handlers.byName().containsKey(handler)) {
            log.warn(
                    "A job was dispatched to '{}', a handler that this process has not heard of yet. It waits for a worker that has it.",
                    handler);
        }
    }
}
