package io.queuety.internal.claim;

import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.Poll;

/** Passes on what a poll of all lanes sees in passing: a schedule's tick that has come, and jobs that have expired. So neither needs a poll of its own. */
public final class OverdueWork {

    private volatile Runnable onTick = () -> {};
    private volatile Runnable onExpired = () -> {};

    public void listen(Runnable onTick, Runnable onExpired) {
        this.onTick = onTick;
        this.onExpired = onExpired;
    }

    void onFullPoll(Poll poll, StoredLimits limits) {
        long now = poll.stamp().now();
        if (poll.nextTick() <= now) {
            onTick.run();
        }
        if (poll.lanes().stream().anyMatch(head -> limits.hasExpired(head.lane(), head.first(), now))) {
            onExpired.run();
        }
    }
}
