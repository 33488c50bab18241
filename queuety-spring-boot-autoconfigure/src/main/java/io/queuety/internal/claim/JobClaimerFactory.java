package io.queuety.internal.claim;

import io.queuety.internal.handler.Handlers;
import io.queuety.internal.lease.HeldClaims;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.StartEstimator;
import io.queuety.internal.usage.UsageReader;

/** Puts together the claiming of one worker, which starts with no memory of any lane. */
public final class JobClaimerFactory {

    private final Store store;
    private final Handlers handlers;
    private final LimitRegistry registry;
    private final UsageReader usageReader;
    private final HeldClaims held;
    private final Lease lease;
    private final EndedJobs ended;
    private final OverdueWork overdue;
    private final Wakeups wakeups;

    public JobClaimerFactory(
            Store store,
            Handlers handlers,
            LimitRegistry registry,
            UsageReader usageReader,
            HeldClaims held,
            Lease lease,
            EndedJobs ended,
            OverdueWork overdue,
            Wakeups wakeups) {
        this.wakeups = wakeups;
        this.overdue = overdue;
        this.ended = ended;
        this.store = store;
        this.handlers = handlers;
        this.registry = registry;
        this.usageReader = usageReader;
        this.held = held;
        this.lease = lease;
    }

    public JobClaimer create(ClaimSettings settings) {
        Throttles throttles = new Throttles(settings.throttled());
        LaneStates states = new LaneStates(throttles, settings);
        CandidateReader candidateReader = new CandidateReader(states);
        RoomOffers offers = new RoomOffers(store, states);
        PollSchedule schedule = new PollSchedule(states, new StartEstimator(store), settings);
        return new JobClaimer(
                new LanePoller(
                        store,
                        registry,
                        throttles,
                        new CrowdedLanes(states, throttles.create(), settings),
                        ended,
                        overdue),
                new LaneClassifier(handlers, lease, states, offers),
                new LimitedClaim(
                        store,
                        registry,
                        candidateReader,
                        // Whoever stops at the first full limit must know that it is full.
                        settings.throttled() && !settings.once()
                                ? new LargeWindows(store, usageReader, wakeups)::readLocked
                                : usageReader::readLocked,
                        offers,
                        schedule),
                new UnlimitedClaim(store, candidateReader, schedule),
                schedule,
                held,
                store.keyLines());
    }
}
