package io.queuety.internal.jobs;

import io.queuety.Explanation;
import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.QueuetyJobRepository;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.store.JobTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks what callers give the repository, and passes it on. */
public final class DefaultJobRepository implements QueuetyJobRepository {

    private final JobTable jobs;
    private final Explainer explainer;
    private final Completion completion;
    private final Wakeups wakeups;

    public DefaultJobRepository(JobTable jobs, Explainer explainer, Completion completion, Wakeups wakeups) {
        this.jobs = jobs;
        this.explainer = explainer;
        this.completion = completion;
        this.wakeups = wakeups;
    }

    @Override
    public Optional<Job> find(long id) {
        return jobs.search(JobQuery.all().id(id), 0, 1).stream().findFirst();
    }

    @Override
    public Optional<String> payload(long id) {
        return jobs.payload(id);
    }

    @Override
    public Optional<Explanation> explain(long id) {
        return find(id).map(explainer::explain);
    }

    @Override
    public List<LogEntry> log(long id) {
        return List.copyOf(jobs.log(id, Bounds.PAGE_SIZE));
    }

    @Override
    public List<Job> search(JobQuery query, int page, int size) {
        if (page < 0) {
            throw new IllegalArgumentException("The page is " + page + ". Pages are numbered from 0.");
        }
        if (size < 1 || size > Bounds.PAGE_SIZE) {
            throw new IllegalArgumentException(
                    "The page size is " + size + ". Give one from 1 to " + Bounds.PAGE_SIZE + ".");
        }
        return List.copyOf(jobs.search(checked(query), (long) page * size, size));
    }

    @Override
    public long count(JobQuery query) {
        return jobs.count(checked(query));
    }

    @Override
    public long retry(JobQuery query) {
        boolean named = query.id().isPresent() || query.status().isPresent();
        long retried = jobs.retry(
                checked(query), named ? Set.of(JobStatus.FAILED, JobStatus.CANCELLED) : Set.of(JobStatus.FAILED));
        wakeups.everywhere();
        return retried;
    }

    @Override
    public long cancel(JobQuery query) {
        return jobs.inBatches(checked(query), Set.of(JobStatus.PENDING, JobStatus.FAILED), completion::cancel);
    }

    private static JobQuery checked(JobQuery query) {
        query.handler().ifPresent(handler -> Bounds.name("handler's name", handler));
        query.queue().ifPresent(queue -> Bounds.name("queue's name", queue));
        query.key().ifPresent(key -> Bounds.text("key", key));
        query.tag().ifPresent(tag -> Bounds.text("tag", tag));
        return query;
    }
}
