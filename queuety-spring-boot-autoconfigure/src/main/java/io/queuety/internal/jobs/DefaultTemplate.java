package io.queuety.internal.jobs;

import io.queuety.JobRequest;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Dispatches;
import io.queuety.internal.store.Dispatches.Stored;
import io.queuety.internal.store.NewJob;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores jobs, and announces them once they have committed. */
public final class DefaultTemplate implements QueuetyTemplate {

    private static final Logger log = LoggerFactory.getLogger(DefaultTemplate.class);

    private static final int MOST_WARNINGS = 100;

    private record Destination(String handler, String queue) {}

    private final Dispatches dispatches;
    private final Handlers handlers;
    private final RequestChecker requests;
    private final Wakeups wakeups;
    private final Telemetry telemetry;
    private final QueuetyRateLimiter rateLimiter;
    private final Set<String> unknownHandlers = ConcurrentHashMap.newKeySet();

    public DefaultTemplate(
            Dispatches dispatches,
            Handlers handlers,
            RequestChecker requests,
            Wakeups wakeups,
            Telemetry telemetry,
            QueuetyRateLimiter rateLimiter) {
        this.dispatches = dispatches;
        this.handlers = handlers;
        this.requests = requests;
        this.wakeups = wakeups;
        this.telemetry = telemetry;
        this.rateLimiter = rateLimiter;
    }

    @Override
    public long dispatch(JobRequest request) {
        return dispatchAll(List.of(request)).get(0);
    }

    @Override
    public List<Long> dispatchAll(Collection<JobRequest> batch) {
        RequestChecker.checkBatch(batch);
        if (batch.isEmpty()) {
            return List.of();
        }
        String first = Bounds.name("handler's name", batch.iterator().next().handler());
        return telemetry.dispatch(
                batch.stream().allMatch(request -> request.handler().equals(first)) ? first : "several", trace -> {
                    List<NewJob> jobs = requests.toJobs(batch, trace);
                    List<Stored> stored = dispatches.store(jobs);
                    Map<Destination, Integer> created = new HashMap<>();
                    for (int i = 0; i < jobs.size(); i++) {
                        if (stored.get(i).created()) {
                            created.merge(
                                    new Destination(
                                            jobs.get(i).handler(), jobs.get(i).queue()),
                                    1,
                                    Integer::sum);
                        }
                    }
                    dispatches.afterCommit(() -> announce(created));
                    return stored.stream().map(Stored::id).toList();
                });
    }

    @Override
    public QueuetyRateLimiter rateLimiter() {
        return rateLimiter;
    }

    private void warnIfUnknown(String handler) {
        if (!handlers.byName().containsKey(handler)) {
            log.warn(
                    "A job was dispatched to '{}', a handler that this process has not heard of yet. It waits for a worker that has it.",
                    handler);
        }
    }

    private void announce(Map<Destination, Integer> created) {
        wakeups.everywhere();
        created.forEach((to, jobs) -> {
            if (to.queue().isEmpty() && unknownHandlers.size() < MOST_WARNINGS && unknownHandlers.add(to.handler())) {
                handlers.whenScanned(() -> warnIfUnknown(to.handler()));
            }
            telemetry.tell(listener -> listener.dispatched(
                    to.handler(), to.queue().isEmpty() ? Declaration.DEFAULT_QUEUE : to.queue(), jobs));
        });
    }
}
