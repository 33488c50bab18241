package io.queuety.internal.admission;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Range;
import io.queuety.internal.limit.Tally;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Counts;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Remembers the tallies of windows. */
public final class Tallies {

    /** How long a total is trusted. Counting afresh then mends what a failover or a manual delete changed. */
    public static final long LIFE = 240 * Micros.SECOND;

    /** Keys are many, so only those with a long log are remembered. */
    private static final int WORTH_REMEMBERING_FOR_A_KEY = 200;

    private static final int MOST = 10_000;

    /** The rows that one tally counts. */
    record Counted(String handler, @Nullable String key, boolean fromStart, boolean countFailures, long window) {

        static Counted of(Quota quota, String handler) {
            return new Counted(handler, quota.key(), quota.fromStart(), quota.countsFailures(), quota.window());
        }

        Counts.Span span(Range range) {
            return new Counts.Span(handler, key, fromStart, countFailures, range);
        }
    }

    record Entry(Tally tally, long since) {}

    private final Map<Counted, Entry> entries = new ConcurrentHashMap<>();

    Entry recall(Counted counted, long now) {
        long from = now - counted.window();
        Entry entry = entries.get(counted);
        if (entry == null) {
            return new Entry(Tally.empty(from), now);
        }
        return now - entry.since() > LIFE
                ? new Entry(entry.tally().restart(from), now)
                : new Entry(entry.tally().usableFrom(from), entry.since());
    }

    void remember(Counted counted, Entry entry, Total window) {
        // Jobs without a key are found by reading past all those that have one, however few they are.
        if (window.runs() < WORTH_REMEMBERING_FOR_A_KEY
                && counted.key() != null
                && !counted.key().isEmpty()) {
            entries.remove(counted);
            return;
        }
        if (entries.size() >= MOST) {
            entries.clear();
        }
        entries.put(counted, entry);
    }

    public void forget() {
        entries.clear();
    }
}
