package io.queuety.internal.store;

import io.queuety.JobStatus;
import io.queuety.internal.limit.Micros;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores batches. Whether one has finished follows from its jobs' own rows, so no worker writes to a batch's. */
public interface Batches {

    /** A checked batch. Its callbacks are stored with it until they are made. */
    record NewBatch(
            @Nullable String name,
            List<NewJob> jobs,
            @Nullable NewJob onSuccess,
            @Nullable NewJob onFailure,
            @Nullable NewJob onFinish) {}

    /** A new batch's id and jobs, and the callbacks that were made at once since it has none. */
    record Dispatched(long id, List<Dispatches.Stored> jobs, List<NewJob> callbacks) {}

    /** Its {@code finishedAt} is {@link Micros#NEVER} while it is open. */
    record BatchRow(long id, @Nullable String name, long createdAt, boolean cancelled, long finishedAt) {}

    /** The run that adds some jobs, and a hash of each one's request. */
    record Adder(Claim run, List<String> fingerprints) {}

    /** A request that a job has added, and the job that it came to. */
    record Addition(String fingerprint, long job) {}

    /** Joins the caller's transaction, as do the next five. */
    Dispatched dispatch(NewBatch batch);

    /** Keeps the batch from finishing until the transaction ends. It throws unless the batch is open. */
    List<Dispatches.Stored> add(long id, List<NewJob> jobs, @Nullable Adder adder);

    Optional<BatchRow> find(long id);

    /** Takes null for any name. */
    List<BatchRow> search(@Nullable String name, long offset, int most);

    Map<JobStatus, Long> counts(long id);

    List<String> results(long id, long offset, int most);

    /** Returns what the earlier runs of a run's jobs have added to batches, in order. */
    List<Addition> addedBefore(Claim run);

    /** Returns whether a job of a batch waits or runs, or a twin: a job that one of its requests was the duplicate of. */
    boolean hasUnfinishedJobs(long id);

    /** Finishes a batch if it is open and has no such job, and returns the callbacks made. Returns nothing if it is locked. */
    Optional<List<NewJob>> finish(long id);

    /** Marks a batch as cancelled, unless it has succeeded. */
    void cancel(long id);

    /** Returns the next open batches. */
    List<BatchRow> open(long after, int most);

    /** Deletes some batches that finished by an instant, unless a failed job or a callback may still need them. */
    int deleteFinished(long until);
}
