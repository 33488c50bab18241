package io.queuety.actuate;

import io.queuety.Job;
import io.queuety.JobStatus;
import io.queuety.Priority;
import java.time.Instant;
import java.util.Optional;

/** A {@link Job} without what the host keeps hidden. */
record JobView(
        long id,
        String handler,
        String queue,
        JobStatus status,
        Priority priority,
        int attempts,
        Optional<String> key,
        boolean keyHidden,
        long cost,
        Optional<String> tag,
        Instant createdAt,
        Instant runAt,
        Optional<Instant> finishedAt,
        Optional<String> error) {

    static JobView whole(Job job, Grants grants) {
        return of(job, grants, grants.error(job.error()));
    }

    /** Keeps only the error's first line: a page of stack traces would be megabytes. */
    static JobView brief(Job job, Grants grants) {
        return of(job, grants, grants.error(job.error()).map(ErrorRedactor::firstLine));
    }

    private static JobView of(Job job, Grants grants, Optional<String> error) {
        return new JobView(
                job.id(),
                job.handler(),
                job.queue(),
                job.status(),
                job.priority(),
                job.attempts(),
                grants.key(job.key()),
                job.key().isPresent() && !grants.keys(),
                job.cost(),
                job.tag(),
                job.createdAt(),
                job.runAt(),
                job.finishedAt(),
                error);
    }
}
