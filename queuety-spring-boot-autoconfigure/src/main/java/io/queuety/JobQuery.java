package io.queuety;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Selects the jobs that meet all of its conditions. It is immutable; each method that takes a value returns a copy. */
public final class JobQuery {

    private final Conditions conditions;

    private JobQuery(Conditions conditions) {
        this.conditions = conditions;
    }

    /** Returns the query that selects every job. */
    public static JobQuery all() {
        return new JobQuery(new Conditions());
    }

    /** Selects the job with this id. */
    public JobQuery id(long id) {
        return with(copy -> copy.id = id);
    }

    /** Returns the id asked for. */
    public Optional<Long> id() {
        return Optional.ofNullable(conditions.id);
    }

    /** Selects the jobs with these ids, of which there may be up to 1,000. */
    public JobQuery ids(Collection<Long> ids) {
        return with(copy -> copy.ids = Set.copyOf(requireNonNull(ids, "ids")));
    }

    /** Returns the ids asked for. */
    public Optional<Set<Long>> ids() {
        return Optional.ofNullable(conditions.ids);
    }

    /** Selects this handler's jobs. */
    public JobQuery handler(String handler) {
        return with(copy -> copy.handler = requireNonNull(handler, "handler"));
    }

    /** Returns the handler asked for. */
    public Optional<String> handler() {
        return Optional.ofNullable(conditions.handler);
    }

    /** Selects the jobs with this status. */
    public JobQuery status(JobStatus status) {
        return with(copy -> copy.status = requireNonNull(status, "status"));
    }

    /** Returns the status asked for. */
    public Optional<JobStatus> status() {
        return Optional.ofNullable(conditions.status);
    }

    /** Selects this queue's jobs. */
    public JobQuery queue(String queue) {
        return with(copy -> copy.queue = requireNonNull(queue, "queue"));
    }

    /** Returns the queue asked for. */
    public Optional<String> queue() {
        return Optional.ofNullable(conditions.queue);
    }

    /** Selects the jobs with this key. */
    public JobQuery key(String key) {
        return with(copy -> copy.key = requireNonNull(key, "key"));
    }

    /** Returns the key asked for. */
    public Optional<String> key() {
        return Optional.ofNullable(conditions.key);
    }

    /** Selects the jobs with this tag. */
    public JobQuery tag(String tag) {
        return with(copy -> copy.tag = requireNonNull(tag, "tag"));
    }

    /** Returns the tag asked for. */
    public Optional<String> tag() {
        return Optional.ofNullable(conditions.tag);
    }

    /** Selects the jobs of this batch, without its callbacks. */
    public JobQuery batch(JobBatchId batch) {
        return with(copy -> copy.batch = requireNonNull(batch, "batch"));
    }

    /** Returns the batch asked for. */
    public Optional<JobBatchId> batch() {
        return Optional.ofNullable(conditions.batch);
    }

    /** Selects the jobs dispatched at or after this instant. */
    public JobQuery createdFrom(Instant from) {
        return with(copy -> copy.createdFrom = requireNonNull(from, "from"));
    }

    /** Returns the start of the time range asked for. */
    public Optional<Instant> createdFrom() {
        return Optional.ofNullable(conditions.createdFrom);
    }

    /** Selects the jobs dispatched before this instant. */
    public JobQuery createdBefore(Instant before) {
        return with(copy -> copy.createdBefore = requireNonNull(before, "before"));
    }

    /** Returns the end of the time range asked for. */
    public Optional<Instant> createdBefore() {
        return Optional.ofNullable(conditions.createdBefore);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JobQuery that && conditions.values().equals(that.conditions.values());
    }

    @Override
    public int hashCode() {
        return conditions.values().hashCode();
    }

    @Override
    public String toString() {
        return "JobQuery"
                + conditions.values().stream().filter(Objects::nonNull).toList();
    }

    private JobQuery with(Consumer<Conditions> change) {
        Conditions copy = conditions.copy();
        change.accept(copy);
        return new JobQuery(copy);
    }

    private static final class Conditions extends Draft<Conditions> {
        @Nullable
        Long id;

        @Nullable
        Set<Long> ids;

        @Nullable
        String handler;

        @Nullable
        JobStatus status;

        @Nullable
        String queue;

        @Nullable
        String key;

        @Nullable
        String tag;

        @Nullable
        JobBatchId batch;

        @Nullable
        Instant createdFrom;

        @Nullable
        Instant createdBefore;

        List<?> values() {
            return Arrays.asList(id, ids, handler, status, queue, key, tag, batch, createdFrom, createdBefore);
        }
    }
}
