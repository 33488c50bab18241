package io.queuety.internal.maintenance;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.internal.admission.Catalogs;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Lease;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Store;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frees the jobs of processes whose lease has lapsed. */
public final class Rescuer {

    private static final Logger log = LoggerFactory.getLogger(Rescuer.class);

    private static final String ERROR =
            "Its worker's lease lapsed: the process died, froze or lost the database during this attempt.";

    private final Store store;
    private final Catalogs catalogs;
    private final Lease lease;
    private final Wakeups wakeups;

    public Rescuer(Engine engine, Wakeups wakeups) {
        this.store = engine.store();
        this.catalogs = engine.catalogs();
        this.lease = engine.lease();
        this.wakeups = wakeups;
    }

    /** Returns how many claims it ended. */
    public int runOnce() {
        long now = store.limits().stamp().now();
        // After the clock: in an outage every lease lapses, and workers that lived must first have time to renew.
        if (lease.steady()) {
            store.leases().all().stream()
                    .filter(held -> held.expiresAt() < now)
                    .forEach(held -> store.leases().revoke(held.id(), now));
        }
        int rescued = 0;
        for (int batch = store.endings().endOrphans(this::lost);
                batch > 0;
                batch = store.endings().endOrphans(this::lost)) {
            rescued += batch;
        }
        if (rescued > 0) {
            log.warn("Rescued {} jobs from processes whose lease had lapsed", rescued);
            wakeups.everywhere();
        }
        return rescued;
    }

    /** Returns whether a lapsed lease holds jobs that it is still too early to rescue. */
    public boolean waiting() {
        long now = store.limits().stamp().now();
        return store.leases().all().stream()
                .anyMatch(held -> held.expiresAt() < now
                        && !store.endings().claimsOf(held.id()).isEmpty());
    }

    private Ending lost(Claim claim) {
        // The call may have been made at any time since the claim, so the run counts from now.
        long now = System.nanoTime();
        Ending.Ran run = new Ending.Ran(Outcome.LOST, now - Bounds.DELAY.toNanos(), now, now, claim.cost(), ERROR);
        if (claim.permit()) {
            return new Ending(claim, JobStatus.COMPLETED, true, Ending.KEEP_DUE, run);
        }
        int maxAttempts = claim.maxAttempts() > 0
                ? claim.maxAttempts()
                : catalogs.last()
                        .handler(claim.handler())
                        .map(Declaration.OfHandler::maxAttempts)
                        .orElse(Integer.MAX_VALUE);
        if (!claim.prefetched() && claim.attempt() >= maxAttempts) {
            return new Ending(claim, JobStatus.FAILED, true, Ending.KEEP_DUE, run);
        }
        // Spread out from the second loss, or a job that kills its worker would take the same neighbours with it each
        // time.
        long delay = claim.attempt() == 1
                ? Ending.KEEP_DUE
                : ThreadLocalRandom.current().nextLong(Micros.of(lease.length()));
        return new Ending(claim, JobStatus.PENDING, !claim.prefetched(), delay, run);
    }
}
