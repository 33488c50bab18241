package io.queuety.internal.claim;

import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.PendingJobs.Poll;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.ClusterView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Finds the lanes that have pending jobs. A full poll does that, and is nearly always cheap. It is not where there are
 * thousands of lanes, or while a snapshot keeps the index entries of finished jobs. It is then throttled, and the rounds
 * in between look only at the lanes that they know, from the job that was first in each.
 */
final class LanePoller {

    /** A lane that has emptied is still watched, since it will probably get jobs again. */
    private static final int MOST_EMPTY_LANES = 300;

    private final Store store;
    private final LimitRegistry registry;
    private final Throttles throttles;
    private final Throttle fullPolls;
    private final CrowdedLanes crowded;
    private final EndedJobs ended;
    private final Map<Long, LaneHead> watched = new HashMap<>();
    private long partialPollNanos;
    private boolean partial;

    LanePoller(Store store, LimitRegistry registry, Throttles throttles, CrowdedLanes crowded, EndedJobs ended) {
        this.ended = ended;
        this.store = store;
        this.registry = registry;
        this.throttles = throttles;
        this.fullPolls = throttles.create();
        this.crowded = crowded;
    }

    /** Takes whether there may be new jobs or new room. */
    ClusterView poll(boolean changed) {
        partial = fullPolls.remaining(true) > 0;
        crowded.beforePoll(changed);
        Poll poll = partial ? pollKnown() : pollAll();
        return new ClusterView(poll.stamp(), registry.at(store, poll.stamp()), poll.lanes());
    }

    /** Returns when to look for the lanes that this round has not seen. */
    NextLook afterRound(DueLanes due, List<Claim> claims, long now) {
        if (!claims.isEmpty()) {
            throttles.onClaims();
        }
        NextLook next = crowded.afterRound(due, claims, now);
        return partial ? next.and(new NextLook(now + fullPolls.remaining(true), false)) : next;
    }

    private Poll pollAll() {
        long began = System.nanoTime();
        Poll poll = store.pending().poll();
        ended.onFullPoll(began, poll.anyBlocked());
        Map<String, List<LaneHead>> byHandler = poll.lanes().stream()
                .collect(Collectors.groupingBy(head -> head.lane().handler()));
        List<LaneHead> lanes = new ArrayList<>();
        List<LaneHead> ofCrowds = new ArrayList<>();
        byHandler.forEach((handler, own) -> (own.size() > CrowdedLanes.FEW ? ofCrowds : lanes).addAll(own));

        if (watched.size() > lanes.size() + MOST_EMPTY_LANES) {
            watched.clear();
        }
        ofCrowds.forEach(head -> watched.remove(head.lane().id()));
        lanes.forEach(head -> watched.put(head.lane().id(), head));
        lanes.addAll(crowded.onFullPoll(ofCrowds, watched.keySet(), poll.stamp()));
        // Only what a partial poll would save counts.
        fullPolls.spent(System.nanoTime() - began - partialPollNanos);
        return new Poll(poll.stamp(), lanes, poll.anyBlocked());
    }

    private Poll pollKnown() {
        List<LaneHead> known = new ArrayList<>(watched.values());
        known.addAll(crowded.inView());
        long began = System.nanoTime();
        Poll poll = store.pending().poll(known);
        // It rises slowly, so that one stall does not bring back a full poll in every round.
        partialPollNanos = Math.min(System.nanoTime() - began, partialPollNanos + partialPollNanos / 4 + 100_000);
        poll.lanes().forEach(head -> watched.replace(head.lane().id(), head));
        crowded.onPartialPoll(poll.lanes());
        return poll;
    }
}
