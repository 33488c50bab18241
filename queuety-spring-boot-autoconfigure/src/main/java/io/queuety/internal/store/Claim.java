package io.queuety.internal.store;

import io.queuety.Priority;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Expiry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A process's hold on a job or permit.
 *
 * @param token guards every write: it is stale once anyone else has claimed the job
 * @param lease 0 for a waiting job that a transaction holds by its row's lock
 * @param queue empty for the handler's queue
 * @param key empty for none
 * @param limits the names of the limits that the job takes from besides its handler's
 * @param maxAttempts 0 for the handler's number
 * @param crashes how many of its attempts were lost with their worker
 * @param prefetched whether a lapsed lease uses no attempt
 * @param unique whether its unique id must be released before it starts
 * @param debounced whether later dispatches may have replaced its payload
 * @param batch 0 for none, and for a callback its batch's id negated
 * @param aborted whether it or its batch has been aborted
 * @param attributes as JSON, or null for none
 * @param payload null where it is too large to hold while waiting for a thread
 * @param places the rows by which its run counts in some of its limits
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
        Cost cost,
        List<String> limits,
        int attempt,
        int maxAttempts,
        int deferrals,
        int crashes,
        long runAt,
        long claimedAt,
        boolean prefetched,
        boolean permit,
        boolean unique,
        boolean debounced,
        Expiry expiry,
        long batch,
        boolean aborted,
        @Nullable String trace,
        @Nullable String attributes,
        @Nullable String payload,
        List<Place> places) {

    /** Returns this claim with the places that were opened for it. */
    public Claim holding(List<Place> opened) {
        return new Claim(
                id,
                token,
                lease,
                lane,
                handler,
                queue,
                priority,
                key,
                cost,
                limits,
                attempt,
                maxAttempts,
                deferrals,
                crashes,
                runAt,
                claimedAt,
                prefetched,
                permit,
                unique,
                debounced,
                expiry,
                batch,
                aborted,
                trace,
                attributes,
                payload,
                opened);
    }

    /** Returns what decides its limits, apart from one that it carries. */
    public Demand demand() {
        return new Demand(handler, key, null, limits);
    }

    /** Takes its handler's number of attempts. */
    public boolean isLastAttempt(int handlersMaxAttempts) {
        return attempt >= (maxAttempts > 0 ? maxAttempts : handlersMaxAttempts);
    }

    @Override
    public String toString() {
        return "Claim " + token + " of job " + id;
    }
}
