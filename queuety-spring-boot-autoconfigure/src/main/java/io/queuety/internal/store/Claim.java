package io.queuety.internal.store;

import io.queuety.Priority;
import io.queuety.internal.limit.Bill;
import io.queuety.internal.limit.ClaimId;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.limit.Ledger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A process's hold on a job.
 *
 * @param hold who holds it, and since when
 * @param demand what decides its limits
 * @param queue empty for the handler's queue
 * @param batch the batch that it belongs to or is a callback of, or 0
 * @param ledgers those that its run is entered in, besides its handler's plain one
 * @param bulk the run that it is the first job of, on its way from the claim to a thread
 */
public record Claim(
        long id,
        Hold hold,
        long lane,
        Demand demand,
        String queue,
        Priority priority,
        Cost cost,
        Attempts attempts,
        Due due,
        long batch,
        boolean callback,
        Content content,
        List<Ledger> ledgers,
        @Nullable BulkRun bulk) {

    /**
     * One claim of a job.
     *
     * @param token guards every write: it is stale once anyone else has claimed the job
     * @param lease 0 for a waiting job that a transaction holds by its row's lock
     * @param prefetched whether a lapsed lease uses no attempt
     * @param aborted whether the job or its batch has been aborted
     */
    public record Hold(int token, long lease, long claimedAt, boolean prefetched, boolean aborted) {}

    /**
     * What a job has been through.
     *
     * @param current this attempt's number
     * @param most 0 for the handler's number
     * @param crashes how many attempts were lost with their worker
     * @param retried whether it had failed or been cancelled, and was brought back
     * @param resumed whether its last run ended at an await or a sleep
     */
    public record Attempts(int current, int most, int deferrals, int crashes, boolean retried, boolean resumed) {}

    /**
     * When a job may start.
     *
     * @param unique whether its unique id must be released first
     * @param debounced whether later dispatches may have replaced its payload
     */
    public record Due(long at, Expiry expiry, boolean unique, boolean debounced) {}

    /**
     * What a job's handler gets.
     *
     * @param attributes as JSON, or null for none
     * @param payload null where it is too large to hold while waiting for a thread
     */
    public record Content(
            @Nullable String trace,
            @Nullable String attributes,
            @Nullable String payload) {}

    /** Takes its demand with the members that are chosen for it, and its cost with the estimates that it was admitted by. */
    public Claim enteredIn(Demand chosen, List<Ledger> others, Cost admitted) {
        return new Claim(
                id, hold, lane, chosen, queue, priority, admitted, attempts, due, batch, callback, content, others,
                null);
    }

    public Claim leading(BulkRun run) {
        return new Claim(
                id, hold, lane, demand, queue, priority, cost, attempts, due, batch, callback, content, ledgers, run);
    }

    /** Returns the jobs of its run. */
    public List<Claim> jobs() {
        return bulk == null ? List.of(this) : bulk.jobs();
    }

    public ClaimId claimId() {
        return new ClaimId(id, hold.token());
    }

    /** Returns what usage reports read in its own log row. They read another if its handler's limit has one. */
    public Bill.@Nullable Line ownLine(Cost real) {
        return ledgers.stream().anyMatch(ledger -> ledger.name().equals(handler()))
                ? null
                : real.bill().under(handler());
    }

    public Admission admission() {
        return bulk != null
                ? bulk.admission()
                : new Admission(claimId(), hold.lease(), hold.claimedAt(), demand.keys(), cost, ledgers);
    }

    public String handler() {
        return demand.handler();
    }

    /** Returns its key in its handler's own limit, which is empty for none. */
    public String key() {
        return demand.key(handler());
    }

    public long runAt() {
        return due.at();
    }

    public int attempt() {
        return attempts.current();
    }

    /** Takes its handler's number of attempts. */
    public boolean isLastAttempt(int handlersMaxAttempts) {
        return attempt() >= (attempts.most() > 0 ? attempts.most() : handlersMaxAttempts);
    }

    @Override
    public String toString() {
        return "Claim " + hold.token() + " of job " + id;
    }
}
