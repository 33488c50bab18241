package io.queuety.clients.standin;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** The strictest quota: at most {@code max} in any window. */
public final class SlidingWindow implements Quota {

    private record Use(long leaves, long amount) {}

    private final long max;
    private final long window;
    private final Deque<Use> uses = new ArrayDeque<>();

    public SlidingWindow(long max, Duration window) {
        this.max = max;
        this.window = window.toNanos();
    }

    @Override
    public long max() {
        return max;
    }

    @Override
    public long remaining(long now) {
        uses.removeIf(use -> use.leaves() <= now);
        return max - uses.stream().mapToLong(Use::amount).sum();
    }

    @Override
    public void take(long amount, long now) {
        uses.add(new Use(now + window, amount));
    }

    @Override
    public long until(long amount, long now) {
        long lacking = amount - remaining(now);
        long at = now;
        for (Use use : uses) {
            if (lacking > 0) {
                lacking -= use.amount();
                at = use.leaves();
            }
        }
        return at - now;
    }

    @Override
    public long offered(long now) {
        return max * ((now + window - 1) / window);
    }
}
