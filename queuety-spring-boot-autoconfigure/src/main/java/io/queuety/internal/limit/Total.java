package io.queuety.internal.limit;

/** A number of runs and their summed cost. */
public record Total(long runs, long cost) {

    public static final Total ZERO = new Total(0, 0);

    public Total plus(Total other) {
        return new Total(runs + other.runs, cost + other.cost);
    }

    public Total minus(Total other) {
        return new Total(runs - other.runs, cost - other.cost);
    }

    /** Returns what these runs take from a quota. */
    public long amount(Quota quota) {
        return quota.weighted() ? cost : runs;
    }
}
