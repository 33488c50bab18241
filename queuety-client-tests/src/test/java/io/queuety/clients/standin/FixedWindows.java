package io.queuety.clients.standin;

import java.time.Duration;

/** A quota that comes back whole at the end of each window, as GitHub's does. */
public final class FixedWindows implements Quota {

    private final long max;
    private final long window;
    private long current;
    private long used;

    public FixedWindows(long max, Duration window) {
        this.max = max;
        this.window = window.toNanos();
    }

    @Override
    public long max() {
        return max;
    }

    @Override
    public long remaining(long now) {
        return now / window == current ? max - used : max;
    }

    @Override
    public void take(long amount, long now) {
        used = max - remaining(now) + amount;
        current = now / window;
    }

    @Override
    public long until(long amount, long now) {
        return remaining(now) >= amount ? 0 : window - now % window;
    }

    @Override
    public long offered(long now) {
        return max * ((now + window - 1) / window);
    }
}
