package io.queuety.internal.claim;

import io.queuety.internal.lease.HeldClaims;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.KeyLines;
import io.queuety.internal.usage.ClusterView;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Claims jobs for one worker, a round at a time. One thread runs the rounds; any may tell it of changes. */
public final class JobClaimer {

    private static final int MOST_FREED_KEYS = 10_000;

    private final LanePoller poller;
    private final LaneClassifier classifier;
    private final LimitedClaim limitedClaim;
    private final UnlimitedClaim unlimitedClaim;
    private final PollSchedule schedule;
    private final HeldClaims held;
    private final KeyLines lines;
    private final AtomicBoolean newJobs = new AtomicBoolean();
    private final Set<Demand> freed = ConcurrentHashMap.newKeySet();

    JobClaimer(
            LanePoller poller,
            LaneClassifier classifier,
            LimitedClaim limitedClaim,
            UnlimitedClaim unlimitedClaim,
            PollSchedule schedule,
            HeldClaims held,
            KeyLines lines) {
        this.poller = poller;
        this.classifier = classifier;
        this.limitedClaim = limitedClaim;
        this.unlimitedClaim = unlimitedClaim;
        this.schedule = schedule;
        this.held = held;
        this.lines = lines;
    }

    /** Notes that there may be jobs which a resting lane has not seen. */
    public void onNewJobs() {
        newJobs.set(true);
    }

    /** Notes that the limits of a handler and key may have room earlier than was foreseen. */
    public void onRoomFreed(String handler, String key) {
        // While no thread is free, no round takes these out. A key that is left out is tried on the next pass.
        freed.add(Demand.of(handler, freed.size() < MOST_FREED_KEYS ? key : ""));
    }

    /** Looks for ticks and expired jobs, in place of a round for which no thread is free. */
    public void lookForOverdueWork() {
        poller.pollForOverdueWork();
    }

    public Round claim(Capacity capacity, long lease) {
        long began = System.nanoTime();
        // Before the poll, or a job that commits in between would be missed.
        boolean sawNewJobs = newJobs.getAndSet(false);
        List<Demand> sawFreed = List.copyOf(freed);
        sawFreed.forEach(freed::remove);

        ClusterView polled = poller.poll(sawNewJobs || !sawFreed.isEmpty());
        ClusterView view = new ClusterView(polled.stamp(), polled.limits(), KeyOrder.lineUp(lines, polled));
        boolean limitsChanged = schedule.endRests(view, sawNewJobs, sawFreed);
        DueLanes due = classifier.classify(view, capacity);
        Claimed claimed = held.claiming(() -> claim(due, view, capacity, lease), Claimed::claims);

        NextLook next = schedule.nextLook(due, view.now()).and(poller.afterRound(due, claimed.claims(), view.now()));
        if (view.lanes().size() < polled.lanes().size()) {
            // Jobs have moved to lanes that this round has not seen.
            onNewJobs();
            next = new NextLook(view.now(), false);
        }
        return new Round(
                claimed.claims(),
                claimed.unstartable(),
                Micros.duration(Math.max(0, next.at() - view.now())).minusNanos(System.nanoTime() - began),
                claimed.needsThread(),
                next.settled() && claimed.claims().isEmpty(),
                limitsChanged);
    }

    private Claimed claim(DueLanes due, ClusterView view, Capacity capacity, long lease) {
        if (due.lanes().stream().noneMatch(DueLane::limited)) {
            return unlimitedClaim.claim(due.lanes(), view, capacity, lease);
        }
        // Unlimited lanes take part in the selection, so that all jobs start by priority and due time.
        LimitedClaim.Result limited = limitedClaim.claim(due.lanes(), view, capacity, lease);
        List<Claim> claims = unlimitedClaim.claimPicks(
                due.lanes(),
                limited.selection(),
                limited.claims(),
                new Claimant(lease, view.now(), limited.selection().prefetchedLanes(capacity)));
        return new Claimed(claims, limited.unstartable(), limited.selection().needsThread(capacity));
    }
}
