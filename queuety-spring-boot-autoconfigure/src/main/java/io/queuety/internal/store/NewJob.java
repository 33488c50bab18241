package io.queuety.internal.store;

import io.queuety.Limit;
import io.queuety.Priority;
import org.jspecify.annotations.Nullable;

/**
 * A checked job, ready to be stored.
 *
 * @param queue empty for the handler's queue
 * @param key empty for none
 * @param runAt its due time, or null to make it due {@code delay} after it is stored
 * @param maxAttempts 0 for the handler's number
 * @param trace the dispatching trace's headers
 */
public record NewJob(
        String handler,
        String queue,
        Priority priority,
        String key,
        long cost,
        @Nullable Limit limit,
        @Nullable Long runAt,
        long delay,
        int maxAttempts,
        @Nullable String tag,
        @Nullable String uniqueId,
        boolean uniqueWhileWaiting,
        @Nullable String trace,
        String payload) {}
