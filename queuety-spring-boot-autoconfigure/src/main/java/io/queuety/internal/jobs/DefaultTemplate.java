package io.queuety.internal.jobs;

import io.queuety.JobRequest;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.internal.store.Dispatches;
import java.util.Collection;
import java.util.List;

/** Dispatches jobs that belong to no batch. */
public final class DefaultTemplate implements QueuetyTemplate {

    private final Dispatcher dispatcher;
    private final Dispatches dispatches;
    private final QueuetyRateLimiter rateLimiter;

    public DefaultTemplate(Dispatcher dispatcher, Dispatches dispatches, QueuetyRateLimiter rateLimiter) {
        this.dispatcher = dispatcher;
        this.dispatches = dispatches;
        this.rateLimiter = rateLimiter;
    }

    @Override
    public long dispatch(JobRequest request) {
        return dispatchAll(List.of(request)).get(0);
    }

    @Override
    public List<Long> dispatchAll(Collection<JobRequest> batch) {
        return batch.isEmpty() ? List.of() : dispatcher.dispatch(batch, dispatches::store);
    }

    @Override
    public QueuetyRateLimiter rateLimiter() {
        return rateLimiter;
    }
}
