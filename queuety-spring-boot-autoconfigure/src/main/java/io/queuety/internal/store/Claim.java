package io.queuety.internal.store;

import io.queuety.Priority;
import org.jspecify.annotations.Nullable;

/**
 * A process's hold on a job or permit.
 *
 * @param token guards every write: it is stale once anyone else has claimed the job
 * @param lease 0 for a waiting job that a transaction holds by its row's lock
 * @param queue empty for the handler's queue
 * @param key empty for none
 * @param maxAttempts 0 for the handler's number
 * @param crashes how many of its attempts were lost with their worker
 * @param prefetched whether a lapsed lease uses no attempt
 * @param unique whether its unique id must be released before it starts
 * @param payload null where it is too large to hold while waiting for a thread
 */
public record Claim(
        long id,
        int token,
        long lease,
        long lane,
        String handler,
        String queue,
        Priority priority,
        String key,
        long cost,
        int attempt,
        int maxAttempts,
        int deferrals,
        int crashes,
        long runAt,
        long claimedAt,
        boolean prefetched,
        boolean permit,
        boolean unique,
        @Nullable String trace,
        @Nullable String payload) {

    /** Takes its handler's number of attempts. */
    public boolean isLastAttempt(int handlersMaxAttempts) {
        return attempt >= (maxAttempts > 0 ? maxAttempts : handlersMaxAttempts);
    }

    @Override
    public String toString() {
        return "Claim " + token + " of job " + id;
    }
}
