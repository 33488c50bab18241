package io.queuety.internal.store;

import io.queuety.JobStatus;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stores which jobs wait for which. Such a job is blocked: it is in one lane of its own, which no claim reads. */
public interface Chains {

    long BLOCKED_LANE = -1;

    /** What a job with prerequisites is doing. */
    enum State {
        /** It is pending, and blocked. */
        BLOCKED,
        /** It was cancelled because of a prerequisite, whose retry revives it. */
        DROPPED,
        /** Its prerequisites no longer matter. */
        OTHER
    }

    record Dependent(long before, long job, State state) {}

    /**
     * One prerequisite of one job.
     *
     * @param lane the job's lane once it is free
     * @param status the prerequisite's, or null if it has been removed
     */
    record Link(long job, long lane, long before, @Nullable JobStatus status) {}

    /** Returns the jobs above an id that wait for any of these, in the order of these and then of their own ids. */
    List<Dependent> dependents(Collection<Long> before, long above, int most);

    /** Returns the links of some jobs, each job's in the order in which it named them. */
    List<Link> links(Collection<Long> jobs);

    /** Returns those of some jobs that have a prerequisite which waits or runs, without reading all of their links. */
    List<Long> stillWaiting(Collection<Long> jobs);

    Map<Long, State> states(Collection<Long> jobs);

    /** Locks jobs, past any that another transaction holds. */
    Map<Long, State> lock(Collection<Long> jobs);

    /** Makes dropped jobs pending again. The transaction must hold their locks, as for the next. */
    void revive(List<Long> jobs);

    /** Moves blocked jobs to their own lane. */
    void release(long lane, List<Long> jobs);
}
