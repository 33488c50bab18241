package io.queuety.internal.limiter;

import io.queuety.internal.store.Claim;
import java.time.Duration;

/** What the limits say to one request for a permit. */
sealed interface PermitAnswer {

    record Granted(Claim claim) implements PermitAnswer {}

    /** The name has no limit, so nothing is stored. */
    record Unlimited() implements PermitAnswer {}

    record Refused(Duration retryAfter) implements PermitAnswer {}

    record TooLarge(String reason) implements PermitAnswer {}
}
