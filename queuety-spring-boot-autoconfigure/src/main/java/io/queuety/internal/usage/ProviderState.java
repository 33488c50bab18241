package io.queuety.internal.usage;

import io.queuety.internal.limit.Feedback;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.ProviderReport;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.store.Limits;
import java.util.Optional;

/**
 * What a limit knows of its provider, for one key or for all.
 *
 * @param report what the provider has said remains, while that holds
 * @param breaker empty where the limit has none
 */
public record ProviderState(Optional<ProviderReport> report, Optional<BreakerState> breaker) {

    public static final ProviderState NONE = new ProviderState(Optional.empty(), Optional.empty());

    /**
     * A breaker and its failed runs in a row.
     *
     * @param pausedUntil the end of the limit's own pause, or 0 if it has none now
     */
    public record BreakerState(Feedback.Breaker settings, int failures, boolean tripped, long pausedUntil) {}

    static ProviderState of(EffectiveLimits limits, String name, String key) {
        long now = limits.stamp().now();
        NameAndKey id = limits.stored().rowOf(name, key);
        Limits.KeyRow row = limits.keyRow(id);
        long pausedUntil = Math.max(
                row.pausedUntil(),
                limits.stored().row(name).map(Limits.Row::pausedUntil).orElse(0L));
        return new ProviderState(
                Optional.of(row.report()).filter(report -> report.resetsAt() > now),
                Optional.ofNullable(limits.stored().feedback(name).breaker())
                        .map(breaker -> new BreakerState(
                                breaker,
                                row.failures().count(),
                                limits.tripped(id),
                                pausedUntil > now ? pausedUntil : 0)));
    }

    public boolean tripped() {
        return breaker.filter(BreakerState::tripped).isPresent();
    }
}
