package io.queuety.internal.claim;

import java.time.Duration;

/** Makes the throttles of one worker, and tells them whether it is busy. */
final class Throttles {

    private static final long BUSY_NANOS = Duration.ofMillis(200).toNanos();

    private final boolean enabled;
    private long lastClaim = System.nanoTime() - BUSY_NANOS;

    Throttles(boolean enabled) {
        this.enabled = enabled;
    }

    Throttle create() {
        return new Throttle(this);
    }

    void onClaims() {
        lastClaim = System.nanoTime();
    }

    boolean enabled() {
        return enabled;
    }

    boolean busy() {
        return System.nanoTime() - lastClaim < BUSY_NANOS;
    }
}
