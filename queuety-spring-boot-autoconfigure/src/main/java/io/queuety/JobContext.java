package io.queuety;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The job that a handler is running. */
public interface JobContext {

    /** Returns the job's id. It is the same in every attempt, so it serves as an idempotency key. */
    long id();

    /** Returns this attempt's number, from 1. */
    int attempt();

    /** Returns whether the job is {@link JobStatus#FAILED} if this attempt fails. */
    boolean isLastAttempt();

    /** Returns the key that the job was dispatched with. */
    Optional<String> key();

    /**
     * Replaces the job's estimated cost with this run's real one, in every weighted limit.
     *
     * @throws IllegalArgumentException if the cost is negative
     */
    void reportCost(long cost);

    /**
     * Replaces the estimate in one unit with the real cost, in every limit with that unit.
     *
     * @throws IllegalArgumentException if the cost is negative, or the unit is the ninth
     */
    default void reportCost(String unit, long cost) {}

    /**
     * Passes on the headers of a provider's answer, for each of the job's limits that has {@code headers.remaining} and
     * {@code headers.reset}; see {@link #reportRemaining}. A header that is missing or unreadable changes nothing.
     *
     * @param headers returns a header's value, or {@code null}, for its name
     */
    default void reportHeaders(Function<String, @Nullable String> headers) {}

    /**
     * Says how much of a limit's quota the provider has left. Until the reset, or for 48 hours at most, all processes
     * together start no more than that, less what its answer may not have counted. It holds for the job's key where the
     * limit is per key, and never loosens the limit itself. A negative value changes nothing.
     */
    default void reportRemaining(String limit, long remaining, Duration resetIn) {}
}
