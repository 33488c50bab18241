package io.queuety;

/**
 * One of the jobs that a bulk handler runs together; see {@link QueuetyHandler#bulkSize()}. All have the same keys, limits and
 * attributes. For a unit test, {@code io.queuety.test.TestBulkJob} is one that is built by hand.
 *
 * @param <T> the type that the job's JSON payload is read into
 */
public interface BulkJob<T> {

    /** Returns the job's payload. */
    T payload();

    /**
     * Returns the job's own context. Its attempt, steps, progress and result are this job's alone, and a cost that it reports
     * replaces this job's part of the run's. It refuses {@code await} and {@code sleep}, which would end the run for all. An abort interrupts the thread only once all of the run's jobs are aborted.
     */
    JobContext context();

    /**
     * Fails this job's attempt, as if its handler had thrown this, and leaves the other jobs as they are. The job is then
     * retried in a run of its own. Only the first call counts.
     */
    void fail(Exception failure);
}
