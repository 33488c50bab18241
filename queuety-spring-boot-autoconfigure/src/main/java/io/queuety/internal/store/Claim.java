package io.queuety.internal.store;

import io.queuety.Priority;
import org.jspecify.annotations.Nullable;

/**
 * A process's hold on a job or permit.
 *
 * @param token guards every write: it is stale once anyone else has claimed the job
 * @param queue empty for the handler's queue
 * @param key empty for none
 * @param maxAttempts 0 for the handler's number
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
        long runAt,
        long claimedAt,
        boolean prefetched,
        boolean permit,
        boolean unique,
        @Nullable String trace,
        @Nullable String payload) {

    @Override
    public String toString() {
        return "Claim " + token + " of job " + id;
    }
}
