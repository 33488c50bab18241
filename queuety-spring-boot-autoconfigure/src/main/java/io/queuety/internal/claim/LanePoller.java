package io.queuety.internal.claim;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.PendingJobs.Part;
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
 * in between look only at the lanes that they know, from the job that was first in each. News has a throttle of its own,
 * so that a backlog's polls do not use up the one that would find an urgent job.
 */
final class LanePoller {

    /** A lane that has emptied is still watched, since it will probably get jobs again. */
    private static final int MOST_EMPTY_LANES = 300;

    private final Store store;
    private final LimitRegistry registry;
    private final Throttles throttles;
    private final Throttle fullPolls;
    private final Throttle pollsForNews;
    private final CrowdedLanes crowded;
    private final EndedJobs ended;
    private final OverdueWork overdue;
    private final Map<Long, LaneHead> watched = new HashMap<>();
    private long partialPollNanos;
    private boolean partial;
    private long nextTick = Micros.NEVER;

    LanePoller(
            Store store,
            LimitRegistry registry,
            Throttles throttles,
            CrowdedLanes crowded,
            EndedJobs ended,
            OverdueWork overdue) {
        this.overdue = overdue;
        this.ended = ended;
        this.store = store;
        this.registry = registry;
        this.throttles = throttles;
        this.fullPolls = throttles.create();
        this.pollsForNews = throttles.create();
        this.crowded = crowded;
    }

    /** Takes whether there may be new jobs or new room. */
    ClusterView poll(boolean changed) {
        Throttle throttle = changed && fullPolls.remaining(true) > 0 ? pollsForNews : fullPolls;
        partial = throttle.remaining(true) > 0;
        crowded.beforePoll(changed);
        Poll poll = partial ? pollKnown() : pollAll(throttle);
        StoredLimits limits = registry.at(store, poll.stamp());
        return new ClusterView(poll.stamp(), limits, pastExpired(poll, limits));
    }

    /** Polls only for ticks and expired jobs, which must not wait for a free thread. */
    void pollForOverdueWork() {
        Poll poll = store.pending().poll();
        overdue.onFullPoll(poll, registry.at(store, poll.stamp()));
    }

    /** Returns when to look for the lanes that this round has not seen. */
    NextLook afterRound(DueLanes due, List<Claim> claims, long now) {
        if (!claims.isEmpty()) {
            throttles.onClaims();
        }
        // While a tick is overdue, it hides the next.
        long tick = nextTick > now ? nextTick : now + Micros.SECOND;
        NextLook next = crowded.afterRound(due, claims, now).and(new NextLook(tick, true));
        return partial ? next.and(new NextLook(now + fullPolls.remaining(true), false)) : next;
    }

    private Poll pollAll(Throttle throttle) {
        long began = System.nanoTime();
        Poll poll = store.pending().poll();
        ended.onFullPoll(began, poll.anyBlocked());
        overdue.onFullPoll(poll, registry.at(store, poll.stamp()));
        nextTick = poll.nextTick();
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
        throttle.spent(System.nanoTime() - began - partialPollNanos);
        return new Poll(poll.stamp(), lanes, poll.anyBlocked(), nextTick);
    }

    /** Has each lane begin after the jobs that have expired, so that fresh ones need not wait until those are cancelled. */
    private List<LaneHead> pastExpired(Poll poll, StoredLimits limits) {
        List<LaneHead> heads = new ArrayList<>();
        List<Lane> stale = new ArrayList<>();
        List<Part> rests = new ArrayList<>();
        for (LaneHead head : poll.lanes()) {
            long expiredBefore = limits.expiredBefore(head.lane(), poll.stamp().now());
            if (head.first().runAt() >= expiredBefore) {
                heads.add(head);
            } else {
                stale.add(head.lane());
                rests.add(new Part(head.lane().id(), "", Candidate.before(expiredBefore)));
            }
        }
        List<List<Candidate>> firsts =
                rests.isEmpty() ? List.of() : store.pending().peek(rests, Micros.NEVER, 1);
        for (int i = 0; i < firsts.size(); i++) {
            for (Candidate first : firsts.get(i)) {
                heads.add(new LaneHead(stale.get(i), first));
            }
        }
        return heads;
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
