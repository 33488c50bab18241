package io.queuety;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.springframework.core.ParameterizedTypeReference;

/**
 * Dispatches jobs in batches and follows them, from any process. A batch is finished when none of its jobs waits or runs.
 * Its callbacks are then made, each at most once and never early, whatever crashes in between.
 */
public interface QueuetyBatches {

    /**
     * Stores a batch and all of its jobs, in the caller's transaction if it has one. A request that is the duplicate of a
     * unique or debounced job makes no job. The batch waits for the existing one, which does not join it.
     *
     * @throws IllegalArgumentException as {@link QueuetyTemplate#dispatchAll} does
     */
    JobBatchId dispatch(JobBatchRequest request);

    /**
     * Adds jobs to a batch, in the caller's transaction if it has one, and returns their ids in order. The batch does not
     * finish while that transaction is open. On a handler's thread, a request that equals one of an earlier attempt of that
     * job is not added again, and has the id that it had then. In a bulk run, that holds for
     * all that an earlier run of any of its jobs has added.
     *
     * @throws IllegalArgumentException if there is no such batch
     * @throws IllegalStateException if it has finished or has been cancelled
     */
    List<Long> add(JobBatchId batch, Collection<JobRequest> requests);

    /** Returns a batch, unless it never existed or retention has removed it. */
    Optional<JobBatch> find(JobBatchId batch);

    /**
     * Returns one page of all batches, newest first.
     *
     * @param page the page's number, from 0
     * @param size the batches on a page, from 1 to 1,000
     */
    List<JobBatch> search(int page, int size);

    /** Returns one page of the batches with exactly this name, newest first. */
    List<JobBatch> search(String name, int page, int size);

    /**
     * Returns one page of the results of a batch's completed jobs, in the order of dispatch. Jobs without one are left out.
     *
     * @throws IllegalArgumentException if a result cannot be read as this type
     */
    <T> List<T> results(JobBatchId batch, Class<T> type, int page, int size);

    /** Returns {@link #results(JobBatchId, Class, int, int)} of a generic type. */
    <T> List<T> results(JobBatchId batch, ParameterizedTypeReference<T> type, int page, int size);

    /**
     * {@linkplain QueuetyJobRepository#abort Aborts} a batch's jobs, and returns their number. The batch then takes no
     * more jobs, and makes only the job for {@code onFinish}. It commits apart from the caller's transaction.
     */
    long cancel(JobBatchId batch);
}
