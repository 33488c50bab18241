package io.queuety.internal.worker;

import io.queuety.JobStatus;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Debounces;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** What must hold and be stored just before a claimed job starts. None of it waits for anyone. */
public final class StartChecks {

    private static final Logger log = LoggerFactory.getLogger(StartChecks.class);
    private static final long SHORTEST_WAIT = 50 * Micros.MILLISECOND;
    private static final long LONGEST_WAIT = Micros.SECOND;

    private final Store store;
    private final Lease lease;
    private final CrashIsolation isolation;

    public StartChecks(Store store, Lease lease, CrashIsolation isolation) {
        this.store = store;
        this.lease = lease;
        this.isolation = isolation;
    }

    /** Returns how the claim is handed back, or nothing if the job may start. */
    Optional<Ending> refusal(RunningJob job) {
        Claim claim = job.claim();
        if (!lease.covers(claim)) {
            return Optional.of(Ending.unstarted(claim));
        }
        if (job.wasAborted()) {
            return Optional.of(Ending.aborted(claim, null));
        }
        if (!isolation.admit(job)) {
            return Optional.of(
                    Ending.unstarted(claim, ThreadLocalRandom.current().nextLong(SHORTEST_WAIT, LONGEST_WAIT)));
        }
        // It must see what a transaction wrote that has found it as its duplicate.
        if (claim.due().unique()
                && !store.uniqueIds().release(List.of(claim.id())).isEmpty()) {
            return Optional.of(Ending.unstarted(claim, waitForDuplicate(claim)));
        }
        Debounces.Closing closing = claim.due().debounced() ? store.debounces().close(claim) : Debounces.Closing.CLOSED;
        if (closing == Debounces.Closing.SUPERSEDED) {
            return Optional.of(Ending.expired(
                    claim, "A later job with its debounce's id has started, so its payload is out of date."));
        }
        if (closing != Debounces.Closing.CLOSED) {
            return Optional.of(Ending.unstarted(
                    claim, closing == Debounces.Closing.HELD ? waitForDuplicate(claim) : Ending.KEEP_DUE));
        }
        if (job.untilExpiry() == 0) {
            return Optional.of(Ending.expired(
                    claim, claim.due().expiry().reason(Micros.of(job.settings().expireAfter()))));
        }
        // A job that is back, and not from a wait, may be what killed its last worker. This time a crash must cost it
        // an attempt.
        boolean suspect = claim.hold().token() > 1 && !claim.attempts().resumed();
        if (claim.hold().prefetched() && suspect && !store.endings().stakeAttempt(claim, true)) {
            return Optional.of(Ending.unstarted(claim));
        }
        return Optional.empty();
    }

    /** Comes before the ending is stored, so that a dispatch which sees the job waiting also finds it as its duplicate. */
    void takeIdBack(Ending ending) {
        if (ending.status() == JobStatus.PENDING && ending.claim().due().unique()) {
            try {
                store.uniqueIds().takeBack(ending.claim());
            } catch (DataAccessException e) {
                log.debug("Job {} waits without its unique id", ending.claim().id(), e);
            }
        }
    }

    /** Most transactions are short, so at first the job keeps its place in line. */
    private static long waitForDuplicate(Claim claim) {
        return claim.hold().token() <= 2
                ? Ending.KEEP_DUE
                : Math.min(LONGEST_WAIT / 2, SHORTEST_WAIT * claim.hold().token());
    }
}
