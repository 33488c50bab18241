package io.queuety;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Jobs to dispatch as one batch, and the jobs to make when they are done. Each of those callbacks is made at most once,
 * and may have neither a unique id nor jobs to wait for. It is immutable; each method that takes a value returns a copy.
 */
public final class JobBatchRequest {

    private final Fields fields;

    private JobBatchRequest(Fields fields) {
        this.fields = fields;
    }

    /** Returns a batch of up to 100,000 jobs, which {@link QueuetyBatches#add} can grow. An empty one succeeds at once. */
    public static JobBatchRequest of(Collection<JobRequest> jobs) {
        return new JobBatchRequest(new Fields(List.copyOf(jobs)));
    }

    /** Returns the jobs. */
    public List<JobRequest> jobs() {
        return fields.jobs;
    }

    /** Sets the name by which {@link QueuetyBatches#search(String, int, int)} finds the batch. It need not be unique. */
    public JobBatchRequest name(String name) {
        return with(copy -> copy.name = requireNonNull(name, "name"));
    }

    /** Returns the name, if set. */
    public Optional<String> name() {
        return Optional.ofNullable(fields.name);
    }

    /** Makes this job once all of the batch's jobs have completed, which a retry of the failed ones can still bring. */
    public JobBatchRequest onSuccess(JobRequest callback) {
        return with(copy -> copy.onSuccess = requireNonNull(callback, "callback"));
    }

    /** Returns the job for success, if set. */
    public Optional<JobRequest> onSuccess() {
        return Optional.ofNullable(fields.onSuccess);
    }

    /** Makes this job once the batch has finished with a job that failed or was cancelled. */
    public JobBatchRequest onFailure(JobRequest callback) {
        return with(copy -> copy.onFailure = requireNonNull(callback, "callback"));
    }

    /** Returns the job for failure, if set. */
    public Optional<JobRequest> onFailure() {
        return Optional.ofNullable(fields.onFailure);
    }

    /** Makes this job once the batch has finished in any way, also by {@link QueuetyBatches#cancel}. */
    public JobBatchRequest onFinish(JobRequest callback) {
        return with(copy -> copy.onFinish = requireNonNull(callback, "callback"));
    }

    /** Returns the job for any finish, if set. */
    public Optional<JobRequest> onFinish() {
        return Optional.ofNullable(fields.onFinish);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JobBatchRequest that && fields.values().equals(that.fields.values());
    }

    @Override
    public int hashCode() {
        return fields.values().hashCode();
    }

    @Override
    public String toString() {
        return "JobBatchRequest[" + fields.jobs.size() + " jobs]";
    }

    private JobBatchRequest with(Consumer<Fields> change) {
        Fields copy = fields.copy();
        change.accept(copy);
        return new JobBatchRequest(copy);
    }

    private static final class Fields extends Draft<Fields> {

        final List<JobRequest> jobs;

        @Nullable
        String name;

        @Nullable
        JobRequest onSuccess;

        @Nullable
        JobRequest onFailure;

        @Nullable
        JobRequest onFinish;

        Fields(List<JobRequest> jobs) {
            this.jobs = jobs;
        }

        List<?> values() {
            return Arrays.asList(jobs, name, onSuccess, onFailure, onFinish);
        }
    }
}
