package io.queuety.internal.handler;

import static io.queuety.internal.handler.Ranges.atLeast;
import static java.util.Objects.requireNonNullElse;

import io.queuety.Limit;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.provider.KnownProviders;
import io.queuety.internal.store.InvalidSettingsException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;

/** A handler whose options are still being merged, and are not yet checked. */
record UncheckedHandler(String name, AnnotatedHandler annotated, Handler.Invoker invoker, HandlerOptions options) {

    UncheckedHandler under(HandlerOptions stronger) {
        return new UncheckedHandler(name, annotated, invoker, stronger.over(options));
    }

    List<String> namedLimits() {
        return requireNonNullElse(options.limits(), List.of());
    }

    /** Returns the checked handler, which takes from these limits besides its own. */
    Handler settle(PropertyOptions.Defaults defaults, KnownProviders providers, List<String> limits) {
        HandlerSettings settings = checked(name, annotated, () -> settings(defaults, providers, limits));
        return new Handler(settings, annotated.payloadType(), invoker);
    }

    private HandlerSettings settings(PropertyOptions.Defaults defaults, KnownProviders providers, List<String> limits) {
        Integer concurrency = options.concurrency();
        List<Duration> delays = retryDelays();
        // With the default's attempts alone, the last delays would never be used.
        int maxAttempts =
                requireNonNullElse(options.maxAttempts(), Math.max(defaults.maxAttempts(), delays.size() + 1));
        Duration expireAfter = options.expireAfter();
        return new HandlerSettings(
                SettingText.queue("queue", requireNonNullElse(options.queue(), defaults.queue())),
                atLeast(1, "max-attempts", maxAttempts),
                atLeast(Duration.ZERO, "backoff", requireNonNullElse(options.backoff(), defaults.backoff())),
                delays,
                expireAfter == null ? Duration.ZERO : atLeast(Duration.ofMillis(1), "expire-after", expireAfter),
                atLeast(Duration.ofMillis(1), "timeout", requireNonNullElse(options.timeout(), defaults.timeout())),
                atLeast(0, "max-deferrals", requireNonNullElse(options.maxDeferrals(), defaults.maxDeferrals())),
                rateLimit(providers),
                options.rateLimit().holdsPerKey(),
                options.rateLimit().toFeedback(providers),
                options.rateLimit().toTerms(providers),
                limits,
                concurrency == null ? 0 : atLeast(1, "concurrency", concurrency),
                Boolean.TRUE.equals(options.transactional()),
                Boolean.TRUE.equals(options.ordered()),
                cron(),
                requireNonNullElse(options.zone(), ZoneId.of("UTC")),
                Boolean.TRUE.equals(options.coalesce()),
                BulkCheck.settings(annotated, options));
    }

    private List<Duration> retryDelays() {
        List<Duration> delays = options.retryDelays();
        if (delays == null) {
            return List.of();
        }
        if (delays.isEmpty()) {
            throw new IllegalArgumentException("Its retry delays are empty. Give at least one, or remove the setting.");
        }
        return delays.stream()
                .map(delay -> atLeast(Duration.ofMillis(1), "retry delay", delay))
                .toList();
    }

    private @Nullable Limit rateLimit(KnownProviders providers) {
        if (options.concurrency() != null && options.rateLimit().isOnlyPerKey()) {
            throw new IllegalArgumentException("Its limit is per key, and has no max and no window. For a concurrency"
                    + " per key alone, define a limit with another name under queuety.limits and list it in limits.");
        }
        return options.rateLimit().toLimit(providers);
    }

    private @Nullable String cron() {
        String cron = options.cron();
        if (cron == null && options.zone() != null) {
            throw new IllegalArgumentException(
                    "It has the zone " + options.zone() + " and no cron. Add a cron, or remove the zone.");
        }
        if (cron == null && Boolean.TRUE.equals(options.coalesce())) {
            throw new IllegalArgumentException("It has coalesce and no cron. Add a cron, or remove coalesce. To merge"
                    + " dispatched jobs, use JobRequest.unique or JobRequest.debounce.");
        }
        if (cron == null || cron.equals(Scheduled.CRON_DISABLED)) {
            return null;
        }
        if (annotated.payload().toClass().isPrimitive()) {
            throw new IllegalArgumentException("It has a cron, which cannot give it a payload of type "
                    + annotated.payload() + ". Take the tick as an Instant, or take no payload.");
        }
        return SettingText.cron(cron);
    }

    /** Runs a step, and adds to its refusal which handler it is about and where that is set. */
    static <T> T checked(String name, AnnotatedHandler annotated, Supplier<T> step) {
        return InvalidSettingsException.checking(
                "Handler " + Bounds.quote(name),
                "It is declared by " + annotated.place() + ", and properties under queuety.handlers override that.",
                step);
    }
}
