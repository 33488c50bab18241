package io.queuety;

import java.time.Instant;
import java.util.Optional;

/**
 * A batch as it was when it was read. Its callbacks are not among its jobs.
 *
 * @param id the id that its dispatch returned
 * @param name its name
 * @param createdAt when it was dispatched
 * @param waiting its jobs that are pending
 * @param running its jobs that are running
 * @param completed its jobs that have completed
 * @param failed its jobs that have failed for good
 * @param cancelled its jobs that have been cancelled
 * @param aborted whether the batch itself has been cancelled
 * @param finishedAt when none of its jobs waited or ran any more, and its callbacks were made
 * @param estimatedFinish when its last job is expected to end; empty where that cannot be known
 */
public record JobBatch(
        JobBatchId id,
        Optional<String> name,
        Instant createdAt,
        long waiting,
        long running,
        long completed,
        long failed,
        long cancelled,
        boolean aborted,
        Optional<Instant> finishedAt,
        Optional<Instant> estimatedFinish) {

    /** Returns the number of its jobs. */
    public long total() {
        return waiting + running + completed + failed + cancelled;
    }

    /** Returns whether none of its jobs waits or runs. A retry of one of them opens it again. */
    public boolean finished() {
        return finishedAt.isPresent();
    }
}
