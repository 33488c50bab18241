package io.queuety.clients.standin;

/** One of a provider's quotas, with no slack. Times are nanoseconds since it began, and never go back. */
public interface Quota {

    long max();

    long remaining(long now);

    void take(long amount, long now);

    /** Returns how long it takes until this much remains, if nothing more is taken. */
    long until(long amount, long now);

    /** Returns the most that anyone could have taken before this time. */
    long offered(long now);
}
