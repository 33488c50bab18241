package io.queuety.internal.usage;

import io.queuety.internal.limit.ClaimId;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Range;
import io.queuety.internal.limit.RunningClaims;
import io.queuety.internal.limit.Tally;
import io.queuety.internal.limit.Total;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.store.Counts;
import io.queuety.internal.store.Counts.LogRow;
import io.queuety.internal.store.Counts.Reading;
import io.queuety.internal.store.Counts.RunningSearch;
import io.queuety.internal.store.Counts.Span;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.usage.TallyCache.Remembered;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts some quotas' running claims and log rows in one statement, reading only what it does not remember. */
final class WindowCounter {

    /** A claim that is older than this is followed by its id. */
    private static final long OLD_CLAIM = 250 * Micros.MILLISECOND;

    /** Stands for a window with too many rows to count now. It fills any real limit, and many of them still add up. */
    static final Total UNCOUNTED = new Total(1L << 50, 1L << 50);

    /** A handler's claims with one key, or with null all of them. */
    private record Owner(String handler, @Nullable String key) {}

    /** What one statement found. */
    static final class Count {

        private final Map<Owner, List<RunningClaims>> running = new HashMap<>();
        private final Map<CountedRows, Total> logged = new HashMap<>();

        List<RunningClaims> running(Quota quota) {
            List<RunningClaims> all = new ArrayList<>(0);
            quota.members().forEach(member -> all.addAll(running(member, quota.key())));
            return all;
        }

        Total logged(Quota quota) {
            Total total = Total.ZERO;
            for (String member : quota.members()) {
                total = total.plus(logged.getOrDefault(CountedRows.of(quota, member), Total.ZERO));
            }
            return total;
        }

        private List<RunningClaims> running(String handler, @Nullable String key) {
            return running.getOrDefault(new Owner(handler, key), List.of());
        }

        private void add(RunningClaims claims) {
            running.computeIfAbsent(new Owner(claims.handler(), null), owner -> new ArrayList<>())
                    .add(claims);
            running.computeIfAbsent(new Owner(claims.handler(), claims.key()), owner -> new ArrayList<>())
                    .add(claims);
        }
    }

    private final TallyCache tallies;
    private final OldClaimsCache oldClaims;

    WindowCounter(TallyCache tallies, OldClaimsCache oldClaims) {
        this.tallies = tallies;
        this.oldClaims = oldClaims;
    }

    /** Gives a window {@link #UNCOUNTED} if it would have to read so many rows in one range. */
    Count count(Counts counts, EffectiveLimits limits, List<Quota> quotas, boolean locked, long mostRows) {
        Stamp stamp = limits.stamp();
        Map<CountedRows, Remembered> known = recall(quotas, stamp);
        Set<String> handlers = new HashSet<>();
        quotas.forEach(quota -> handlers.addAll(quota.members()));
        RunningSearch search = oldClaims.search(handlers, onlyKeys(quotas), stamp, listedUntil(known.values(), stamp));

        Reading reading = counts.read(search, spans(known, stamp.now()), mostRows);

        if (locked) {
            oldClaims.remember(search, reading.running(), limits);
        }
        Count count = new Count();
        reading.running().forEach(count::add);
        addRowsOfLongRuns(counts, known, count);
        Iterator<Total> totals = reading.totals().iterator();
        known.forEach((rows, remembered) ->
                count.logged.put(rows, total(rows, remembered, totals, count, stamp.now(), mostRows)));
        return count;
    }

    void forget() {
        tallies.forget();
        oldClaims.forget();
    }

    /** Returns the quotas' keys, or none if one of them counts all. */
    private static Set<String> onlyKeys(List<Quota> quotas) {
        Set<String> keys = new HashSet<>();
        for (Quota quota : quotas) {
            if (quota.key() == null) {
                return Set.of();
            }
            keys.add(quota.key());
        }
        return keys;
    }

    private Map<CountedRows, Remembered> recall(List<Quota> quotas, Stamp stamp) {
        Map<CountedRows, Remembered> known = new LinkedHashMap<>();
        for (Quota quota : quotas) {
            if (quota.hasWindow()) {
                quota.members()
                        .forEach(member -> known.computeIfAbsent(
                                CountedRows.of(quota, member), rows -> tallies.recall(rows, stamp)));
            }
        }
        return known;
    }

    /** A claim that a tally has passed must be listed again, even by a thread that read the clock earlier. */
    private static long listedUntil(Collection<Remembered> known, Stamp stamp) {
        return known.stream()
                .map(Remembered::tally)
                .filter(tally -> !tally.passed().isEmpty())
                .mapToLong(Tally::horizon)
                .reduce(stamp.now() - OLD_CLAIM, Math::max);
    }

    private static List<Span> spans(Map<CountedRows, Remembered> known, long now) {
        List<Span> spans = new ArrayList<>();
        known.forEach((rows, remembered) -> {
            for (Range range : remembered.tally().ranges(rows.from(now))) {
                if (!range.isEmpty()) {
                    spans.add(rows.span(range));
                }
            }
        });
        return spans;
    }

    /** The row of a claim that has ended never changes, so it may be read after the count's snapshot. */
    private static void addRowsOfLongRuns(Counts counts, Map<CountedRows, Remembered> known, Count count) {
        Map<ClaimId, List<CountedRows>> ended = new HashMap<>();
        known.forEach((rows, remembered) -> remembered
                .tally()
                .ended(count.running(rows.handler(), rows.key()))
                .forEach(claim ->
                        ended.computeIfAbsent(claim, id -> new ArrayList<>()).add(rows)));
        if (ended.isEmpty()) {
            return;
        }
        for (LogRow row : counts.rowsOf(
                ended.keySet().stream().map(ClaimId::job).distinct().toList())) {
            for (CountedRows rows : ended.getOrDefault(row.claim(), List.of())) {
                known.computeIfPresent(
                        rows, (same, before) -> new Remembered(rows.add(row, before.tally()), before.since()));
            }
        }
    }

    /** Returns a window's logged total, and remembers what has settled of it. */
    private Total total(
            CountedRows rows, Remembered remembered, Iterator<Total> totals, Count count, long now, long mostRows) {
        Tally tally = remembered.tally();
        long from = rows.from(now);
        List<Total> read = new ArrayList<>(3);
        tally.ranges(from).forEach(range -> read.add(range.isEmpty() ? Total.ZERO : totals.next()));
        if (read.stream().anyMatch(total -> total.runs() >= mostRows)) {
            return UNCOUNTED;
        }
        Total window = tally.window(from, read);
        // A step back of the clock that is too small to notice must not date a row before the horizon.
        Tally next = tally.next(from, read, count.running(rows.handler(), rows.key()), now - 2 * Stamp.UNSEEN_STEP);
        tallies.remember(rows, new Remembered(next, remembered.since()), window);
        return window;
    }
}
