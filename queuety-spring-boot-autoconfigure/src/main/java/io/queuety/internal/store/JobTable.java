package io.queuety.internal.store;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Finds and changes jobs for people. Reads join the caller's transaction. */
public interface JobTable {

    List<Job> search(JobQuery query, long offset, int most);

    long count(JobQuery query);

    Optional<String> payload(long id);

    /** What a job takes, and from which limits. */
    record Needs(Demand demand, Cost cost) {}

    Optional<Needs> needs(long id);

    List<LogEntry> log(long id, int most);

    /** Makes the matching jobs that have one of these statuses pending, and returns their number. */
    long retry(JobQuery query, Set<JobStatus> from);

    /** Gives a change the ids of the matching jobs that have one of these statuses, in batches, and sums its answers. */
    long inBatches(JobQuery query, Set<JobStatus> statuses, ToIntFunction<List<Long>> change);
}
