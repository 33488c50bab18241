package io.queuety.internal.handler;

import io.queuety.Limit;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/**
 * A handler's settings, merged from all their sources and checked.
 *
 * @param rateLimit its own limit
 * @param concurrency 0 where it is not limited
 * @param cron a valid {@link CronExpression}
 */
public record HandlerSettings(
        String queue,
        int maxAttempts,
        Duration backoff,
        Duration timeout,
        int maxDeferrals,
        @Nullable Limit rateLimit,
        List<String> limits,
        int concurrency,
        boolean transactional,
        @Nullable String cron,
        ZoneId zone) {}
