package io.queuety.internal.usage;

import io.queuety.internal.limit.Tally;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Stamp;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Remembers the tallies of windows. */
final class TallyCache {

    /** Keys and periods are many, so only those with a long log are remembered. */
    private static final int WORTH_REMEMBERING = 200;

    private static final int MOST = 10_000;

    /** A tally, and the stamp at which its window was last counted whole. */
    record Remembered(Tally tally, Stamp since) {}

    private final Map<CountedRows, Remembered> tallies = new ConcurrentHashMap<>();

    Remembered recall(CountedRows rows, Stamp stamp) {
        long from = rows.from(stamp.now());
        Remembered known = tallies.get(rows);
        if (known == null || known.since().clockSteps() != stamp.clockSteps()) {
            return new Remembered(Tally.empty(from), stamp);
        }
        return stamp.now() - known.since().now() > UsageReader.MEMORY_LIFE
                ? new Remembered(known.tally().restart(from), stamp)
                : new Remembered(known.tally().usableFrom(from), known.since());
    }

    void remember(CountedRows rows, Remembered tally, Total window) {
        // Jobs without a key are found by reading past all those that have one, however few they are.
        if (window.runs() < WORTH_REMEMBERING
                && (!rows.slides() || (rows.key() != null && !rows.key().isEmpty()))) {
            tallies.remove(rows);
            return;
        }
        if (tallies.size() >= MOST) {
            tallies.clear();
        }
        tallies.put(rows, tally);
    }

    void forget() {
        tallies.clear();
    }
}
