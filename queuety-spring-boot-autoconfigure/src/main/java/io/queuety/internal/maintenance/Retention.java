package io.queuety.internal.maintenance;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Range;
import io.queuety.internal.registry.Ledger;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Counts.Moment;
import io.queuety.internal.store.Counts.Span;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.UsageReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Deletes old jobs, old log rows that no window needs, and keys that say nothing. */
public final class Retention {

    /** A remembered tally subtracts rows as they leave its window, so they stay for as long as one is trusted. */
    private static final long WINDOW_MARGIN = UsageReader.MEMORY_LIFE + 60 * Micros.SECOND;

    private static final long WHOLE_SEARCH_INTERVAL = 600 * Micros.SECOND;
    private static final int MOMENTS_A_DELETE = 1_000;

    private final Store store;
    private final LimitRegistry registry;
    private final Duration period;
    /** Up to when the jobs of each shorter period have been deleted, so that the others' are not read each time. */
    private final Map<Set<String>, Long> deletedUntil = new ConcurrentHashMap<>();

    /** Up to when the search for the longest period has come, so that a large batch that is kept is not read each time. */
    private volatile long searchedUntil = -1;

    private volatile long lastWholeSearch;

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
        Stamp stamp = store.limits().stamp();
        long now = stamp.now();
        StoredLimits limits = registry.at(store, stamp);
        RetentionPeriods periods = RetentionPeriods.of(limits, Micros.of(period));
        int batches;
        do {
            batches = store.batches().deleteFinished(now - periods.longest());
        } while (batches > 0 && goOn.getAsBoolean());
        long deleted = deleteJobs(periods, now, goOn);

        Map<String, Long> undeclared = new WindowReview(store, Micros.of(interval())).longestWindows(now);

        ToLongFunction<String> window = name -> limits.limitsOf(name).names().stream()
                .mapToLong(limit -> Math.max(limits.longestWindow(limit, now), undeclared.getOrDefault(limit, 0L)))
                .reduce(0, Math::max);
        deleted += deleteLog(
                limits.rows().stream()
                        .flatMap(row -> Stream.concat(
                                        Stream.of(row.name()), limits.unitLedger(row.name()).map(Ledger::name).stream())
                                .distinct()
                                .map(name -> oldLog(name, periods.of(row.name()), window.applyAsLong(row.name()), now)))
                        .toList(),
                goOn);
        for (String name : store.housekeeping().namesWithIdleKeys(now)) {
            store.housekeeping().deleteIdleKeys(name, now, now - window.applyAsLong(name));
        }
        return deleted;
    }

    private long deleteJobs(RetentionPeriods periods, long now, BooleanSupplier goOn) {
        // A job that was locked at its time, or has committed late, is met again in the end.
        if (Math.abs(now - lastWholeSearch) > WHOLE_SEARCH_INTERVAL) {
            deletedUntil.clear();
            searchedUntil = -1;
            lastWholeSearch = now;
        }
        long deleted = deleteJobs(new Range(searchedUntil, now - periods.longest()), null, goOn);
        for (Map.Entry<Long, Set<String>> shorter : periods.shorter().entrySet()) {
            Range finished = new Range(deletedUntil.getOrDefault(shorter.getValue(), -1L), now - shorter.getKey());
            deleted += deleteJobs(finished, shorter.getValue(), goOn);
            deletedUntil.put(shorter.getValue(), finished.until() - 10 * Micros.SECOND);
        }
        return deleted;
    }

    /** Goes through a range in slices, so that no statement reads all the jobs that batches and chains keep. */
    private long deleteJobs(Range finished, @Nullable Set<String> handlers, BooleanSupplier goOn) {
        long deleted = 0;
        long after = finished.after();
        do {
            long end = store.housekeeping().sliceEnd(new Range(after, finished.until()));
            deleted += deleteSlice(new Range(after, end), handlers, goOn);
            if (handlers == null && end < finished.until()) {
                searchedUntil = end;
            }
            after = end;
        } while (after < finished.until() && goOn.getAsBoolean());
        return deleted;
    }

    private long deleteSlice(Range finished, @Nullable Set<String> handlers, BooleanSupplier goOn) {
        long deleted = 0;
        int batch;
        do {
            batch = store.housekeeping().deleteJobs(finished, handlers);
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

    private static Span oldLog(String name, long period, long window, long now) {
        return new Span(
                name,
                null,
                false,
                true,
                new Range(0, now - Math.max(period, window == 0 ? 0 : window + WINDOW_MARGIN)));
    }
}
