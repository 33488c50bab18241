package io.queuety.internal.jdbc;

import io.queuety.internal.store.Notifications;
import java.util.concurrent.atomic.AtomicLong;

/** On PostgreSQL, commits that notify wait for each other. So only one that no other has closely preceded may. */
final class LoneCommits {

    private final AtomicLong quietFrom = new AtomicLong(System.nanoTime());

    /** Notes a commit, and returns whether it may notify. */
    boolean nextIsLone() {
        long now = System.nanoTime();
        return now - quietFrom.getAndSet(now + Notifications.SPACING.toNanos()) >= 0;
    }
}
