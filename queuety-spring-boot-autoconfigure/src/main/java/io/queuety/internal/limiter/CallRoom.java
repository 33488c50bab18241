package io.queuety.internal.limiter;

import io.queuety.internal.provider.Tokens;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The room that one HTTP call has been given.
 *
 * @param grant null where its run's own places are enough
 * @param host the run whose places it uses: its own, or one that has lent them
 * @param own the limits in which it counts by its run's place alone
 * @param kind tells it from calls whose tokens say nothing of its own
 * @param most the tokens that it is billed for until its answer says otherwise
 */
record CallRoom(
        CallPlan plan,
        CallPrice price,
        PermitAsk ask,
        @Nullable Grant grant,
        @Nullable RunCalls host,
        boolean borrowed,
        Set<String> own,
        List<?> kind,

        Tokens most) {

    /** Returns the bill of its own run. A call that belongs to none is a run by itself. */
    RunBill bill() {
        return host == null || borrowed ? new RunBill() : host.reports().bill();
    }

    /** Lets the host's next call have its places. */
    void leaveHost() {
        if (host != null) {
            host.endCall(borrowed, own);
        }
    }
}
