package io.queuety.internal.maintenance;

import io.queuety.internal.completion.Completion;
import io.queuety.internal.lease.HeldClaims;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.PendingJobs.Part;
import io.queuety.internal.store.PendingJobs.Poll;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Cancels the jobs that have expired, a page at a time. They are the first of their lanes, so it reads few others. */
public final class JobExpirer {

    private static final int PAGE = 1_000;

    /** While this process runs jobs, expiring takes a fifteenth of one thread's time, and otherwise half. */
    private static final int REST_WHILE_BUSY = 14;

    private final Store store;
    private final LimitRegistry registry;
    private final Completion completion;
    private final HeldClaims held;
    private final Deque<LaneHead> lanes = new ArrayDeque<>();
    private long restUntil = System.nanoTime();

    public JobExpirer(Store store, LimitRegistry registry, Completion completion, HeldClaims held) {
        this.store = store;
        this.registry = registry;
        this.completion = completion;
        this.held = held;
    }

    /** Cancels all that have expired, and returns whether there were any. */
    public synchronized boolean runWhole() {
        findLanes();
        int expired = 0;
        while (!lanes.isEmpty()) {
            expired += expirePage(store.limits().stamp().now());
        }
        return expired > 0;
    }

    /** Cancels one page, unless it is resting. Returns when to call it again, if there is more. */
    synchronized Optional<Duration> runOnce() {
        long began = System.nanoTime();
        if (began - restUntil >= 0) {
            if (lanes.isEmpty()) {
                findLanes();
            }
            if (lanes.isEmpty()) {
                return Optional.empty();
            }
            if (expirePage(store.limits().stamp().now()) == 0 && lanes.isEmpty()) {
                // Someone else holds them, and the next poll sees whether they are still there.
                return Optional.empty();
            }
            long ended = System.nanoTime();
            restUntil = ended + (ended - began) * (held.none() ? 1 : REST_WHILE_BUSY);
        }
        return Optional.of(Duration.ofNanos(Math.max(1, restUntil - System.nanoTime())));
    }

    private void findLanes() {
        Poll poll = store.pending().poll();
        StoredLimits limits = registry.at(store, poll.stamp());
        lanes.clear();
        poll.lanes().stream()
                .filter(head -> limits.hasExpired(
                        head.lane(), head.first(), poll.stamp().now()))
                .forEach(lanes::add);
    }

    /** Lanes take turns. */
    private int expirePage(long now) {
        LaneHead from = lanes.remove();
        StoredLimits limits = registry.last();
        List<Candidate> page = store.pending()
                .peek(List.of(new Part(from.lane().id(), "", from.first())), now, PAGE)
                .get(0);
        List<Long> expired = page.stream()
                .filter(job -> limits.hasExpired(from.lane(), job, now))
                .map(Candidate::id)
                .toList();
        if (page.size() == PAGE && !expired.isEmpty()) {
            lanes.add(new LaneHead(from.lane(), page.get(PAGE - 1)));
        }
        return completion.expire(expired, now);
    }
}
