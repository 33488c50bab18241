package io.queuety.internal.limit;

/** The slot of a paced quota's last start, and what that start took. */
public record Pace(long at, long amount) {

    public static final Pace NONE = new Pace(0, 0);
}
