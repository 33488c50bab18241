package io.queuety.internal.limit;

import io.queuety.Explanation.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A quota's use at one instant. This is the rule.
 *
 * @param used what running jobs and the log rows in the window take
 */
public record QuotaUsage(Quota quota, long now, long used, int running, Pace pace) {

    /** How late a paced start may be and still keep its slot. Without it, each claim's latency would lower the rate. */
    static final long CATCH_UP = 10 * Micros.MILLISECOND;

    /** Returns why a job may not start now, or null if it may. */
    public @Nullable Reason refusal(Cost cost, boolean privileged) {
        if (excess(cost, privileged) > 0 || cost.lacks(quota.unit())) {
            return Reason.LIMITED;
        }
        if (nextSlot() > now) {
            return Reason.PACED;
        }
        return atConcurrency() ? Reason.CONCURRENCY : null;
    }

    /** Returns how much must leave the window before a job fits. */
    public long excess(Cost cost, boolean privileged) {
        return Math.max(0, quota.amount(cost) + used - quota.allowed(privileged));
    }

    /** Returns whether as many jobs run as may. */
    public boolean atConcurrency() {
        return quota.concurrency() > 0 && running >= quota.concurrency();
    }

    /** Returns the earliest start that pacing allows. */
    public long nextSlot() {
        if (!quota.paced()) {
            return 0;
        }
        double share = Math.min(1, (double) pace.amount() / quota.allowed(true));
        return pace.at() + (long) Math.ceil(share * quota.window());
    }

    /** Returns the use once a job has started now. */
    public QuotaUsage afterStart(Cost cost) {
        long amount = quota.amount(cost);
        long slot = nextSlot();
        return new QuotaUsage(
                quota,
                now,
                used + amount,
                running + 1,
                quota.paced() ? new Pace(now - slot <= CATCH_UP ? slot : now, amount) : pace);
    }

    /** Returns the use as if these runs, which come first, had started. */
    public QuotaUsage behind(Total first) {
        if (first.runs() == 0) {
            return this;
        }
        long amount = first.amount(quota);
        return new QuotaUsage(
                quota,
                now,
                used + amount,
                running + (int) first.runs(),
                quota.paced() ? new Pace(Math.max(now, nextSlot()), amount) : pace);
    }

    /** Returns a use that leaves no room at all. */
    QuotaUsage filled() {
        return plus(Math.max(0, quota.allowed(true) - used));
    }

    QuotaUsage plus(long amount) {
        return amount == 0 ? this : new QuotaUsage(quota, now, used + amount, running, pace);
    }
}
