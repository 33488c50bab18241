package io.queuety.sample.standin;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/** At most {@code max} in any {@code window}, with no slack. */
final class Quota {

    private record Use(Instant expires, long amount) {}

    private final long max;
    private final Duration window;
    private final Deque<Use> uses = new ArrayDeque<>();

    Quota(long max, Duration window) {
        this.max = max;
        this.window = window;
    }

    /** Returns the first instant, from {@code now} on, at which the amount fits. */
    Instant fitsAt(long amount, Instant now) {
        uses.removeIf(use -> !use.expires().isAfter(now));
        long excess = amount - remaining();
        Instant fits = now;
        for (Use use : uses) {
            if (excess > 0) {
                excess -= use.amount();
                fits = use.expires();
            }
        }
        return excess > 0 ? now.plus(window) : fits;
    }

    /** Returns what was left at the last call of {@link #fitsAt}, less what has been taken since. */
    long remaining() {
        return max - uses.stream().mapToLong(Use::amount).sum();
    }

    /** Returns when the oldest use expires. There must be one. */
    Instant growsAt() {
        return uses.getFirst().expires();
    }

    void take(long amount, Instant now) {
        uses.add(new Use(now.plus(window), amount));
    }
}
