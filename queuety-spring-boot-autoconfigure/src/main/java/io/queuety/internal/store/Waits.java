package io.queuety.internal.store;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that an unpark does not cut short. */
public final class Waits {

    private static final long STEP_NANOS = Duration.ofMillis(5).toNanos();

    private Waits() {}

    public static void uninterrupted(Duration length) {
        until(() -> false, length);
    }

    /** Waits for a condition, for at most so long, and returns whether it holds. */
    public static boolean until(BooleanSupplier condition, Duration longest) {
        long deadline = System.nanoTime() + longest.toNanos();
        while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(Math.min(STEP_NANOS, deadline - System.nanoTime()));
        }
        return condition.getAsBoolean();
    }
}
