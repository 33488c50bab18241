package io.queuety.internal.store;

import io.queuety.Limit;
import io.queuety.Priority;
import io.queuety.internal.limit.Cost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked job, ready to be stored.
 *
 * @param queue empty for the handler's queue
 * @param key empty for none
 * @param limits the names of the limits that it takes from besides its handler's, in order
 * @param runAt its due time, or null to make it due {@code delay} after it is stored
 * @param maxAttempts 0 for the handler's number
 * @param trace the dispatching trace's headers
 * @param after the jobs that it waits for
 * @param blocked whether any of those has yet to complete
 * @param batch 0 for none, and for a callback its batch's id negated
 */
public record NewJob(
        String handler,
        String queue,
        Priority priority,
        String key,
        Cost cost,
        @Nullable Limit limit,
        List<String> limits,
        @Nullable Long runAt,
        long delay,
        int maxAttempts,
        @Nullable String tag,
        @Nullable String uniqueId,
        boolean uniqueWhileWaiting,
        @Nullable String trace,
        String payload,
        List<Long> after,
        boolean blocked,
        long batch) {

    public NewJob asBlocked() {
        return new NewJob(
                handler,
                queue,
                priority,
                key,
                cost,
                limit,
                limits,
                runAt,
                delay,
                maxAttempts,
                tag,
                uniqueId,
                uniqueWhileWaiting,
                trace,
                payload,
                after,
                true,
                batch);
    }

    public NewJob inBatch(long id) {
        return new NewJob(
                handler,
                queue,
                priority,
                key,
                cost,
                limit,
                limits,
                runAt,
                delay,
                maxAttempts,
                tag,
                uniqueId,
                uniqueWhileWaiting,
                trace,
                payload,
                after,
                blocked,
                id);
    }

    /** Returns whether something may hold it back that a worker of the release before does not know. */
    public boolean guarded() {
        return !limits.isEmpty() || !cost.units().isEmpty() || !after.isEmpty() || batch != 0;
    }
}
