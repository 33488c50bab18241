package io.queuety.internal.limit;

import io.queuety.Explanation.Reason;
import org.jspecify.annotations.Nullable;

/** A quota's use at one instant, which admitting jobs moves on. This is the rule. */
public final class Gauge {

    /** How late a paced start may be and still keep its slot. Without it, each claim's latency would lower the rate. */
    static final long CATCH_UP = 10 * Micros.MILLISECOND;

    private final Quota quota;
    private final long now;
    private long used;
    private long kept;
    private int running;
    private Pace pace;

    /** Takes what running jobs and counting log rows use, and how many jobs are running. */
    public Gauge(Quota quota, long now, long used, int running, Pace pace) {
        this.quota = quota;
        this.now = now;
        this.used = used;
        this.running = running;
        this.pace = pace;
    }

    /** The slot of a paced quota's last start, and what that start took. */
    public record Pace(long at, long amount) {
        public static final Pace NONE = new Pace(0, 0);
    }

    public Quota quota() {
        return quota;
    }

    public long used() {
        return used;
    }

    public int running() {
        return running;
    }

    public Pace pace() {
        return pace;
    }

    /** Returns why a job may not start now, or null if it may. */
    public @Nullable Reason refusal(long cost, boolean privileged) {
        if (excess(cost, privileged) > 0) {
            return Reason.LIMITED;
        }
        if (nextSlot() > now) {
            return Reason.PACED;
        }
        return crowded() ? Reason.CONCURRENCY : null;
    }

    /** Returns how much must leave the window before a job fits. */
    public long excess(long cost, boolean privileged) {
        return Math.max(0, quota.amount(cost) + used + kept - quota.allowed(privileged));
    }

    /** Returns whether as many jobs run as may. */
    public boolean crowded() {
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

    /** Counts a job that starts now. */
    public void take(long cost) {
        used += quota.amount(cost);
        running++;
        if (quota.paced()) {
            long slot = nextSlot();
            pace = new Pace(now - slot <= CATCH_UP ? slot : now, quota.amount(cost));
        }
    }

    /** Leaves no room at all. */
    public void fill() {
        used = Math.max(used, quota.allowed(true));
    }

    /** Keeps room for a job that cannot start yet from the jobs behind it. */
    void keep(long cost) {
        kept += quota.amount(cost);
    }

    /** Returns whether a job would fit, were room not kept for another. */
    boolean keptFrom(long cost, boolean privileged) {
        long excess = excess(cost, privileged);
        return excess > 0 && excess <= kept;
    }
}
