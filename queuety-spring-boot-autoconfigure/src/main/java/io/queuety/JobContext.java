package io.queuety;

import java.util.Optional;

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
}
