package io.queuety.internal.limiter;

import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.ProviderReport;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Stores what providers say remains of their quotas. A report that cannot be stored fails no job. */
public final class ProviderReports {

    /** What one run has told of one limit: when, and what the report with this {@code countedFrom} credits for it. */
    record Told(long at, long countedFrom, long credit) {

        static final Told NOTHING = new Told(0, 0, 0);
    }

    /** One answer's word on one limit. Its reset is read on the database's clock. */
    record Said(long remaining, Function<Instant, Optional<Duration>> resetIn, long askedAt) {}

    private static final Logger log = LoggerFactory.getLogger(ProviderReports.class);
    private static final Duration ABSURD_RESET = Duration.ofDays(367);
    private static final int MOST_WARNINGS = 100;

    private final Store store;
    private final LimitRegistry registry;
    private final Wakeups wakeups;
    private final Outage outage = new Outage("store a provider's report");
    private final Set<String> unlimited = ConcurrentHashMap.newKeySet();

    public ProviderReports(Store store, LimitRegistry registry, Wakeups wakeups) {
        this.store = store;
        this.registry = registry;
        this.wakeups = wakeups;
    }

    StoredLimits limits() {
        return registry.last();
    }

    /** Takes what the run counts in that limit, and what it has told of it before. */
    Told store(String name, String key, Said said, long amount, Told before) {
        try {
            wakeups.here().beforePause();
            Told told = store.inTransaction(tx -> store(tx, name, key, said, amount, before));
            wakeups.here().onRoomFreed(name, key);
            outage.succeeded();
            return told;
        } catch (DataAccessException e) {
            outage.failed(e);
            return before;
        }
    }

    /** Takes back the credit for what a run turns out not to take. Call it before the lower cost is stored. */
    Told lowerCredit(String name, String key, long amount, Told told) {
        NameAndKey row = limits().rowOf(name, key);
        try {
            return store.inTransaction(tx -> {
                ProviderReport report = tx.limits().lockKey(row).report();
                if (report.countedFrom() == told.countedFrom()) {
                    tx.limits().saveReport(row, report.withLessCredit(told.credit() - amount));
                }
                return new Told(told.at(), told.countedFrom(), amount);
            });
        } catch (DataAccessException e) {
            outage.failed(e);
            return told;
        }
    }

    private Told store(Transaction tx, String name, String key, Said said, long amount, Told before) {
        Stamp stamp = tx.limits().stamp();
        StoredLimits limits = registry.at(tx, stamp);
        Optional<Duration> resetIn = said.resetIn()
                .apply(Micros.instant(stamp.now()))
                .filter(length -> !length.isNegative() && length.compareTo(ABSURD_RESET) < 0);
        if (resetIn.isEmpty() || !restricts(limits, name)) {
            return before;
        }
        long resetsAt = stamp.now() + Math.min(Micros.of(resetIn.get()), Micros.of(Bounds.PROVIDERS_PAUSE));
        if (limits.needsKeysReadUntil(name, resetsAt)) {
            tx.limits().readKeysUntil(name, resetsAt);
        }
        NameAndKey row = limits.rowOf(name, key);
        ProviderReport last = tx.limits().lockKey(row).report();
        long credited = last.countedFrom() == before.countedFrom() ? before.credit() : 0;
        ProviderReport answer = ProviderReport.of(said.remaining(), resetsAt, said.askedAt(), stamp.now(), amount);
        // Or a run that reports twice would be credited twice.
        ProviderReport without = last.withLessCredit(credited);
        ProviderReport next = without.and(answer);
        tx.limits().saveReport(row, next);
        return new Told(stamp.now(), next.countedFrom(), next.equals(without) ? 0 : amount);
    }

    private boolean restricts(StoredLimits limits, String name) {
        boolean restricts = limits.restricts(name);
        if (!restricts && unlimited.size() < MOST_WARNINGS && unlimited.add(name)) {
            log.warn("What remains of {} was reported, and no limit has that name. It is ignored.", Bounds.quote(name));
        }
        return restricts;
    }
}
