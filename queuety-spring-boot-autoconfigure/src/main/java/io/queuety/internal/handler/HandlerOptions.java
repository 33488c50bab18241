package io.queuety.internal.handler;

import static java.util.Objects.requireNonNullElse;

import io.queuety.HandlerConfig;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one source says of a handler. A null is left to a weaker source.
 *
 * @param queue Queue of the jobs that name none.
 * @param maxAttempts How often a job is tried before it has failed.
 * @param backoff Wait before the second attempt. It doubles with each further one, with jitter.
 * @param timeout How long a run may take before it is interrupted and the attempt has failed.
 * @param maxDeferrals How often a RetryAfterException puts a job off before it counts as a failure.
 * @param rateLimit The handler's own limit.
 * @param limits Names of the limits that each job also takes from.
 * @param concurrency Most jobs that run at once in the whole cluster.
 * @param transactional Whether the handler's writes commit with the job's completion.
 * @param cron Spring cron expression, or "-" for none.
 * @param zone Time zone of the cron expression.
 */
public record HandlerOptions(
        @Nullable String queue,
        @Nullable Integer maxAttempts,
        @Nullable Duration backoff,
        @Nullable Duration timeout,
        @Nullable Integer maxDeferrals,
        RateOptions rateLimit,
        @Nullable List<String> limits,
        @Nullable Integer concurrency,
        @Nullable Boolean transactional,
        @Nullable String cron,
        @Nullable ZoneId zone) {

    static final HandlerOptions NONE = ofLimit(RateOptions.NONE, null);

    // A binder passes null for a group of which nothing is set.
    public HandlerOptions {
        rateLimit = requireNonNullElse(rateLimit, RateOptions.NONE);
    }

    static HandlerOptions ofLimit(RateOptions rateLimit, @Nullable Integer concurrency) {
        return new HandlerOptions(null, null, null, null, null, rateLimit, null, concurrency, null, null, null);
    }

    static HandlerOptions of(HandlerConfig config) {
        return new HandlerOptions(
                config.queue().orElse(null),
                config.maxAttempts().orElse(null),
                config.backoff().orElse(null),
                config.timeout().orElse(null),
                null,
                config.rateLimit().map(RateOptions::of).orElse(RateOptions.NONE),
                config.limits().orElse(null),
                config.concurrency().orElse(null),
                config.transactional().orElse(null),
                config.cron().orElse(null),
                config.zone().orElse(null));
    }

    HandlerOptions over(HandlerOptions weaker) {
        return new HandlerOptions(
                queue != null ? queue : weaker.queue,
                maxAttempts != null ? maxAttempts : weaker.maxAttempts,
                backoff != null ? backoff : weaker.backoff,
                timeout != null ? timeout : weaker.timeout,
                maxDeferrals != null ? maxDeferrals : weaker.maxDeferrals,
                rateLimit.over(weaker.rateLimit),
                limits != null ? limits : weaker.limits,
                concurrency != null ? concurrency : weaker.concurrency,
                transactional != null ? transactional : weaker.transactional,
                cron != null ? cron : weaker.cron,
                zone != null ? zone : weaker.zone);
    }
}
