package io.queuety.internal.maintenance;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Range;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Counts.Moment;
import io.queuety.internal.store.Counts.Span;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.UsageReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;

/** Deletes old jobs, old log rows that no window needs, and keys that say nothing. */
public final class Retention {

    /** A remembered tally subtracts rows as they leave its window, so they stay for as long as one is trusted. */
    private static final long WINDOW_MARGIN = UsageReader.MEMORY_LIFE + 60 * Micros.SECOND;

    private static final int MOMENTS_A_DELETE = 1_000;

    private final Store store;
    private final LimitRegistry registry;
    private final Duration period;

    public Retention(Store store, LimitRegistry registry, Duration period) {
        this.store = store;
        this.registry = registry;
        this.period = period;
    }

    Duration interval() {
        return Collections.max(List.of(Duration.ofSeconds(1), Collections.min(List.of(period, Duration.ofMinutes(1)))));
    }

    /** Deletes until nothing is left or it is told to stop, and returns the number of jobs and log rows. */
    public long runOnce(BooleanSupplier goOn) {
        long now = store.limits().stamp().now();
        long deleted = deleteJobs(now, goOn);

        Map<String, Long> undeclared = new WindowReview(store, Micros.of(interval())).longestWindows(now);
        StoredLimits limits = registry.at(store, store.limits().stamp());
        ToLongFunction<String> window = name -> limits.limitsOf(name).names().stream()
                .mapToLong(limit -> Math.max(limits.longestWindow(limit), undeclared.getOrDefault(limit, 0L)))
                .reduce(0, Math::max);
        deleted += deleteLog(
                limits.rows().stream()
                        .map(row -> oldLog(row.name(), window.applyAsLong(row.name()), now))
                        .toList(),
                goOn);
        for (String name : store.housekeeping().namesWithIdleKeys(now)) {
            store.housekeeping().deleteIdleKeys(name, now, now - window.applyAsLong(name));
        }
        return deleted;
    }

    private long deleteJobs(long now, BooleanSupplier goOn) {
        long deleted = 0;
        int batch;
        do {
            batch = store.housekeeping().deleteJobs(now - Micros.of(period));
            deleted += batch;
        } while (batch > 0 && goOn.getAsBoolean());
        return deleted;
    }

    private long deleteLog(List<Span> spans, BooleanSupplier goOn) {
        long deleted = 0;
        List<Span> old = spans;
        while (!old.isEmpty() && goOn.getAsBoolean()) {
            List<Span> longer = new ArrayList<>();
            Iterator<List<Moment>> firsts =
                    store.counts().moments(old, MOMENTS_A_DELETE).iterator();
            for (Span span : old) {
                List<Moment> moments = firsts.next();
                if (!moments.isEmpty()) {
                    deleted += store.housekeeping()
                            .deleteLog(
                                    span.handler(),
                                    moments.get(moments.size() - 1).at());
                }
                if (moments.size() == MOMENTS_A_DELETE) {
                    longer.add(span);
                }
            }
            old = longer;
        }
        return deleted;
    }

    private Span oldLog(String name, long window, long now) {
        return new Span(
                name,
                null,
                false,
                true,
                new Range(0, now - Math.max(Micros.of(period), window == 0 ? 0 : window + WINDOW_MARGIN)));
    }
}
