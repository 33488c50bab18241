package io.queuety;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;

/**
 * A job to dispatch. It is immutable; each method that takes a value returns a copy. Sizes are checked, and the
 * payload is written, when it is dispatched.
 */
public final class JobRequest {

    /** How long a unique id keeps duplicates out. */
    public enum Uniqueness {
        /** While the job waits. One that waits again, as after a failed attempt, takes its id back if that is free. */
        WHILE_WAITING,
        /** Until retention removes the job, however it ended. */
        WHILE_RETAINED
    }

    /**
     * The arguments of {@link #debounce(String, Duration, Duration)}.
     *
     * @param id what the dispatches that share a job have in common
     * @param quiet how long the job waits after each
     * @param longest how long it waits after the first, at most
     */
    public record Debounce(String id, Duration quiet, Duration longest) {}

    private final Fields fields;

    private JobRequest(Fields fields) {
        this.fields = fields;
    }

    /** Returns a request to run the named handler with a payload, which is stored as JSON. */
    public static JobRequest of(String handler, @Nullable Object payload) {
        return new JobRequest(new Fields(requireNonNull(handler, "handler"), payload));
    }

    /**
     * Returns a request to run a handler with a payload that the compiler checks. Only the name in the class's {@link
     * QueuetyHandler} is stored, so the class may be renamed.
     *
     * @throws IllegalArgumentException if the class has no such annotation
     */
    public static <T> JobRequest of(Class<? extends JobHandler<T>> handler, @Nullable T payload) {
        QueuetyHandler annotation =
                AnnotatedElementUtils.findMergedAnnotation(requireNonNull(handler, "handler"), QueuetyHandler.class);
        if (annotation == null) {
            throw new IllegalArgumentException(
                    "The class " + handler.getName() + " has no @QueuetyHandler, so its name is"
                            + " not known. Annotate the class, or give JobRequest.of the handler's name.");
        }
        return of(annotation.name(), payload).with(copy -> copy.handlerClass = handler);
    }

    /** Returns the class whose annotation gave the name. A {@code ${...}} in such a name is resolved at dispatch. */
    public Optional<Class<?>> handlerClass() {
        return Optional.ofNullable(fields.handlerClass);
    }

    /** Returns this request under the name that its annotation's text stands for. Only {@code HandlerNames} calls it. */
    JobRequest renamed(String name) {
        return with(copy -> copy.handler = name);
    }

    /** Returns the handler's name. Until its dispatch, one from an annotation is as written there, so it may hold a placeholder. */
    public String handler() {
        return fields.handler;
    }

    /** Returns the payload. */
    public @Nullable Object payload() {
        return fields.payload;
    }

    /** Puts the job in this queue instead of its handler's. */
    public JobRequest queue(String queue) {
        return with(copy -> copy.queue = requireNonNull(queue, "queue"));
    }

    /** Returns the job's own queue, if it has one. */
    public Optional<String> queue() {
        return Optional.ofNullable(fields.queue);
    }

    /** Sets the priority, which is {@link Priority#NORMAL} otherwise. */
    public JobRequest priority(Priority priority) {
        return with(copy -> copy.priority = requireNonNull(priority, "priority"));
    }

    /** Returns the priority. */
    public Priority priority() {
        return fields.priority;
    }

    /** Makes the job due this long after its dispatch, on the database's clock. It replaces {@link #runAt(Instant)}. */
    public JobRequest delay(Duration delay) {
        return with(copy -> {
            copy.delay = requireNonNull(delay, "delay");
            copy.runAt = null;
        });
    }

    /** Returns the delay, which is zero unless set. */
    public Duration delay() {
        return fields.delay;
    }

    /** Makes the job due at this instant, on the database's clock. It replaces {@link #delay(Duration)}. */
    public JobRequest runAt(Instant runAt) {
        return with(copy -> {
            copy.runAt = requireNonNull(runAt, "runAt");
            copy.delay = Duration.ZERO;
        });
    }

    /** Returns the due time, if set. */
    public Optional<Instant> runAt() {
        return Optional.ofNullable(fields.runAt);
    }

    /** Gives the job this many attempts instead of its handler's number. */
    public JobRequest maxAttempts(int maxAttempts) {
        return with(copy -> copy.maxAttempts = maxAttempts);
    }

    /** Returns the job's own number of attempts, if it has one. */
    public Optional<Integer> maxAttempts() {
        return Optional.ofNullable(fields.maxAttempts);
    }

    /**
     * Lets this job start only while fewer than {@code max} of its handler's jobs are running or ran in the last
     * {@code window}. The limit is stored on the job, and holds as well as any other.
     */
    public JobRequest rateLimit(long max, Duration window) {
        return with(copy -> copy.rateLimit = Limit.of(max, window));
    }

    /** Returns the job's own limit, if it has one. */
    public Optional<Limit> rateLimit() {
        return Optional.ofNullable(fields.rateLimit);
    }

    /** Sets the key, such as a tenant, whose window the job uses in per-key limits. Case and spaces are significant. */
    public JobRequest key(String key) {
        return with(copy -> copy.key = requireNonNull(key, "key"));
    }

    /** Returns the key, if set. */
    public Optional<String> key() {
        return Optional.ofNullable(fields.key);
    }

    /**
     * Sets the key for one limit, so that a job can count for its user, its organisation and its target host at once. The
     * plain {@link #key(String) key} serves the other limits, and a pool's key serves its members. A full key delays only the
     * jobs that have it. A job may have 8 such keys, of 600 bytes in all with its plain key and those limits' names. One for a
     * limit that the job does not have is refused at dispatch.
     */
    public JobRequest key(String limit, String key) {
        return with(copy -> copy.keys = Draft.withKey(copy.keys, limit, key));
    }

    /** Returns the keys for single limits, by those limits' names. */
    public Map<String, String> keys() {
        return fields.keys;
    }

    /**
     * Weights the turns of this job's key under a shared limit, from 1 to 1,000. While both have work, a key of share 5 starts
     * five times as many jobs as a key of share 1, except that much smaller jobs may pass one that does not fit yet.
     * A key's share is that of its next job, and no quota is set aside for an idle key.
     */
    public JobRequest share(int share) {
        return with(copy -> copy.share = share);
    }

    /** Returns the share, which is 1 unless set. */
    public int share() {
        return fields.share;
    }

    /** Sets the estimate that the job takes from weighted limits, which is 1 otherwise. */
    public JobRequest cost(long cost) {
        return with(copy -> copy.cost = cost);
    }

    /** Returns the estimated cost. */
    public long cost() {
        return fields.cost;
    }

    /**
     * Sets the estimate that the job takes from limits with this unit, such as {@code input} or {@code output}. A job may
     * name up to 8 units, and must then name that of each of its limits. One that names none takes {@link #cost()} in each.
     */
    public JobRequest cost(String unit, long cost) {
        return with(copy -> copy.costs = Draft.withCost(copy.costs, unit, cost));
    }

    /** Returns the estimate in each unit. */
    public Map<String, Long> costs() {
        return fields.costs;
    }

    /**
     * Makes the job take from these named limits too, all or none, up to 8. Of its handler's jobs, only those that name a
     * limit count in it and are held by it.
     */
    public JobRequest limits(String... names) {
        return with(copy -> copy.limits = List.of(names));
    }

    /** Returns the limits that the job names. */
    public List<String> limits() {
        return fields.limits;
    }

    /**
     * Makes the job wait until these jobs have completed, up to 1,000. If one fails for good or is cancelled, this job is
     * cancelled with that reason, and a retry of that one revives it. An id that is no job's is refused at dispatch.
     */
    public JobRequest after(long... ids) {
        return with(copy ->
                copy.prerequisites = Arrays.stream(ids).boxed().distinct().toList());
    }

    /** Returns the ids of the jobs that it waits for. */
    public List<Long> prerequisites() {
        return fields.prerequisites;
    }

    /** Sets the one label by which {@link JobQuery#tag(String)} finds the job. */
    public JobRequest tag(String tag) {
        return with(copy -> copy.tag = requireNonNull(tag, "tag"));
    }

    /** Returns the tag, if set. */
    public Optional<String> tag() {
        return Optional.ofNullable(fields.tag);
    }

    /** Allows one waiting job for this handler and id. Dispatching a duplicate returns the existing job's id. */
    public JobRequest unique(String id) {
        return unique(id, Uniqueness.WHILE_WAITING);
    }

    /** Allows one job for this handler and id, for as long as {@code uniqueness} says. */
    public JobRequest unique(String id, Uniqueness uniqueness) {
        return with(copy -> {
            copy.uniqueId = requireNonNull(id, "id");
            copy.uniqueness = requireNonNull(uniqueness, "uniqueness");
        });
    }

    /** Returns the unique id, if set. */
    public Optional<String> uniqueId() {
        return Optional.ofNullable(fields.uniqueId);
    }

    /** Returns how long the unique id keeps duplicates out. */
    public Uniqueness uniqueness() {
        return fields.uniqueness;
    }

    /**
     * Keeps one waiting job for this handler and id. Each further dispatch returns that job's id, replaces its payload,
     * attributes and cost, and puts it off until {@code quiet} after that dispatch, but no later than {@code longest} after
     * the first. All of that happens when the dispatch commits, so a rollback changes nothing, and the payload that
     * committed last runs last. A transaction that dispatches the same id waits for this one.
     */
    public JobRequest debounce(String id, Duration quiet, Duration longest) {
        return with(copy -> copy.debounce = new Debounce(
                requireNonNull(id, "id"), requireNonNull(quiet, "quiet"), requireNonNull(longest, "longest")));
    }

    /** Returns what {@link #debounce(String, Duration, Duration)} was given, if it was called. */
    public Optional<Debounce> debounce() {
        return Optional.ofNullable(fields.debounce);
    }

    /**
     * Lets no attempt start later than this after the job was first due, whatever its handler's {@code expireAfter} is.
     * The job is cancelled instead, also while a limit or a pause holds it, and takes no place in any limit.
     */
    public JobRequest expireAfter(Duration expireAfter) {
        return with(copy -> copy.expireAfter = requireNonNull(expireAfter, "expireAfter"));
    }

    /** Returns the job's own expiry, if it has one. */
    public Optional<Duration> expireAfter() {
        return Optional.ofNullable(fields.expireAfter);
    }

    /**
     * Stores a text beside the payload, such as the tenant, for {@link JobContext#attribute(String)}. A job's attributes
     * may take 16 KiB in all. Like payloads, they stay out of logs, metrics and the dashboard.
     */
    public JobRequest attribute(String name, String value) {
        Map<String, String> all = new HashMap<>(fields.attributes);
        all.put(
                requireNonNull(name, "name"),
                requireNonNull(value, () -> "The attribute '" + name + "' is null. Leave it out."));
        return with(copy -> copy.attributes = Map.copyOf(all));
    }

    /** Returns the attributes by name. */
    public Map<String, String> attributes() {
        return fields.attributes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JobRequest that && fields.values().equals(that.fields.values());
    }

    @Override
    public int hashCode() {
        return fields.values().hashCode();
    }

    /** Names the handler, and leaves the payload and the key out, so that it is safe to log. */
    @Override
    public String toString() {
        return "JobRequest[" + fields.handler + "]";
    }

    private JobRequest with(Consumer<Fields> change) {
        Fields copy = fields.copy();
        change.accept(copy);
        return new JobRequest(copy);
    }

    private static final class Fields extends Draft<Fields> {
        String handler;
        final @Nullable Object payload;

        @Nullable
        String queue;

        Priority priority = Priority.NORMAL;
        Duration delay = Duration.ZERO;

        @Nullable
        Instant runAt;

        @Nullable
        Integer maxAttempts;

        @Nullable
        Limit rateLimit;

        @Nullable
        String key;

        Map<String, String> keys = Map.of();
        int share = 1;
        long cost = 1;
        Map<String, Long> costs = Map.of();
        List<String> limits = List.of();
        List<Long> prerequisites = List.of();

        @Nullable
        String tag;

        @Nullable
        String uniqueId;

        Uniqueness uniqueness = Uniqueness.WHILE_WAITING;

        @Nullable
        Debounce debounce;

        @Nullable
        Duration expireAfter;

        Map<String, String> attributes = Map.of();

        @Nullable
        Class<?> handlerClass;

        Fields(String handler, @Nullable Object payload) {
            this.handler = handler;
            this.payload = payload;
        }

        List<?> values() {
            return Arrays.asList(
                    handler,
                    payload,
                    queue,
                    priority,
                    delay,
                    runAt,
                    maxAttempts,
                    rateLimit,
                    key,
                    keys,
                    share,
                    cost,
                    costs,
                    limits,
                    prerequisites,
                    tag,
                    uniqueId,
                    uniqueness,
                    debounce,
                    expireAfter,
                    attributes);
        }
    }
}
