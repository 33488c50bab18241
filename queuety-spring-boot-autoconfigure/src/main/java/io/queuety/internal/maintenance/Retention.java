package io.queuety.internal.maintenance;

import io.queuety.internal.admission.Catalog;
import io.queuety.internal.admission.Catalogs;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Tallies;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Range;
import io.queuety.internal.store.Counts.Moment;
import io.queuety.internal.store.Counts.Span;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Deletes old jobs, old log rows that no window needs, and keys that say nothing. */
public final class Retention {

    /** A remembered tally subtracts rows as they leave its window, so they stay for as long as one is trusted. */
    private static final long WINDOW_MARGIN = Tallies.LIFE + 60 * Micros.SECOND;

    private static final int MOMENTS_A_DELETE = 1_000;

    private final Store store;
    private final Catalogs catalogs;
    private final Duration period;

    public Retention(Engine engine, Duration period) {
        this.store = engine.store();
        this.catalogs = engine.catalogs();
        this.period = period;
    }

    Duration interval() {
        return Collections.max(List.of(Duration.ofSeconds(1), Collections.min(List.of(period, Duration.ofMinutes(1)))));
    }

    /** Deletes until nothing is left or it is told to stop, and returns the number of jobs and log rows. */
    public long runOnce(BooleanSupplier goOn) {
        Catalog catalog = catalogs.current();
        long now = store.limits().stamp().now();
        long deleted = 0;
        int batch;
        do {
            batch = store.housekeeping().deleteJobs(now - Micros.of(period));
            deleted += batch;
        } while (batch > 0 && goOn.getAsBoolean());

        List<Span> old = catalog.rows().stream()
                .map(row -> oldLog(catalog, row.name(), now))
                .toList();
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

        for (String name : store.housekeeping().namesWithIdleKeys(now)) {
            store.housekeeping().deleteIdleKeys(name, now, now - catalog.longestWindow(name));
        }
        return deleted;
    }

    private Span oldLog(Catalog catalog, String name, long now) {
        long window = catalog.longestWindow(name);
        return new Span(
                name,
                null,
                false,
                true,
                new Range(0, now - Math.max(Micros.of(period), window == 0 ? 0 : window + WINDOW_MARGIN)));
    }
}
