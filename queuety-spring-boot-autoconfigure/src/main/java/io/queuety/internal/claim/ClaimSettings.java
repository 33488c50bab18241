package io.queuety.internal.claim;

import io.queuety.internal.limit.Micros;
import java.time.Duration;

/**
 * How one worker claims.
 *
 * @param sleep the longest time for which it leaves a lane alone
 * @param once whether it takes no more from a limit that it has found full
 * @param throttled whether it spaces out costly searches; without that, jobs start in an order that a test can rely on
 */
public record ClaimSettings(Duration sleep, boolean once, boolean throttled) {

    long sleepMicros() {
        return Micros.of(sleep);
    }
}
