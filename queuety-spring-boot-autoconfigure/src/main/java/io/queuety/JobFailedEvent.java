package io.queuety;

import org.springframework.context.ApplicationEvent;

/**
 * Says that a job has become {@link JobStatus#FAILED}. The process that ended the job publishes it after the commit, on a
 * thread of its own, so a listener that is slow or throws changes no job. It is published at most once for each such
 * failure: not if that process dies just then, or if 10,000 earlier events still wait for its listeners.
 */
public final class JobFailedEvent extends ApplicationEvent {

    private static final long serialVersionUID = 1;

    /** Makes the event for a job. */
    public JobFailedEvent(Job job) {
        super(job);
    }

    /** Returns the job as it was when it failed. */
    public Job job() {
        return (Job) getSource();
    }

    /** Leaves the key and the error out, so that it is safe to log. */
    @Override
    public String toString() {
        return "JobFailedEvent[" + job().id() + "]";
    }
}
