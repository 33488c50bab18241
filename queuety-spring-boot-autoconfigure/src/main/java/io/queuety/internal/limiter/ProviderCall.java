package io.queuety.internal.limiter;

import io.queuety.Permit;
import io.queuety.PermitRequest;
import io.queuety.QueuetyRateLimiter;
import io.queuety.internal.limit.Bounds;
import java.util.List;
import java.util.Optional;

/** One HTTP call that has room in its limits. */
public interface ProviderCall {

    /**
     * Waits until a call has room: in the job that this thread runs, or else by a permit.
     *
     * @throws PermitRefusedException if none comes in time
     */
    static ProviderCall begin(QueuetyRateLimiter limiter, PermitRequest request) {
        return RunCalls.current().map(run -> run.begin(request)).orElseGet(() -> of(limiter.acquire(request), true));
    }

    /** Checks the names that an interceptor is given. */
    static PermitRequest request(String... limits) {
        if (limits.length == 0) {
            throw new IllegalArgumentException(
                    "The interceptor is given no limit, so it would limit nothing. Name one or more.");
        }
        List<String> names = Bounds.limits(List.of(limits));
        return PermitRequest.of(names.get(0))
                .limits(names.subList(1, names.size()).toArray(String[]::new));
    }

    /** Takes whether a refusal pauses the permit's limits. */
    static ProviderCall of(Permit permit, boolean pausing) {
        return permit instanceof OpenPermits.OpenPermit open ? open.asCall(pausing) : answer -> permit.close();
    }

    /** Takes nothing if no answer came. */
    void end(Optional<ProviderAnswer> answer);
}
