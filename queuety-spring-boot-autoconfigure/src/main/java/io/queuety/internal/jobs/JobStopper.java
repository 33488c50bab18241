package io.queuety.internal.jobs;

import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.store.JobTable;
import java.util.Set;

/** Cancels and aborts the jobs that match a query. */
public final class JobStopper {

    private final JobTable jobs;
    private final Completion completion;
    private final FollowUps followUps;

    public JobStopper(JobTable jobs, Completion completion, FollowUps followUps) {
        this.jobs = jobs;
        this.completion = completion;
        this.followUps = followUps;
    }

    long cancel(JobQuery query) {
        return followedUp(jobs.inBatches(query, JobTable.CANCELLABLE, completion::cancel));
    }

    long abort(JobQuery query) {
        return followedUp(jobs.inBatches(
                query, Set.of(JobStatus.PENDING, JobStatus.FAILED, JobStatus.PROCESSING), completion::abort));
    }

    private long followedUp(long stopped) {
        if (stopped > 0) {
            followUps.catchUp();
        }
        return stopped;
    }
}
