package io.queuety.internal.admission;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.admission.Tallies.Counted;
import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Range;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Counts;
import io.queuety.internal.store.Counts.Reading;
import io.queuety.internal.store.Counts.Running;
import io.queuety.internal.store.Counts.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The gauges of some quotas at one instant: running claims plus the counting log rows in each window. */
final class Usage {

    private record Part(String handler, @Nullable String key) {}

    private final Counts counts;
    private final Tallies tallies;
    private final Terms terms;
    private final Map<Quota, Gauge> gauges = new HashMap<>();
    private final Map<Quota, List<Running>> running = new HashMap<>();

    Usage(Counts counts, Tallies tallies, Terms terms, Collection<Quota> quotas) {
        this.counts = counts;
        this.tallies = tallies;
        this.terms = terms;
        List<Quota> batch = new ArrayList<>();
        int width = 0;
        for (Quota quota : new LinkedHashSet<>(quotas)) {
            batch.add(quota);
            width += quota.members().size();
            if (width >= counts.widestReading()) {
                read(batch);
                batch.clear();
                width = 0;
            }
        }
        if (!batch.isEmpty()) {
            read(batch);
        }
    }

    long now() {
        return terms.now();
    }

    Gauge gauge(Quota quota) {
        return requireNonNull(gauges.get(quota));
    }

    List<Gauge> gauges(List<Quota> quotas) {
        return quotas.stream().map(this::gauge).toList();
    }

    /** Returns the running claims that hold a place in a quota's window. */
    List<Running> holding(Quota quota) {
        return running.getOrDefault(quota, List.of()).stream()
                .filter(claims -> !quota.fromStart() || claims.startedAt() > now() - quota.window())
                .toList();
    }

    private void read(List<Quota> quotas) {
        Map<Counted, Tallies.Entry> known = new LinkedHashMap<>();
        Set<String> handlers = new HashSet<>();
        for (Quota quota : quotas) {
            handlers.addAll(quota.members());
            if (quota.rate() != null) {
                quota.members()
                        .forEach(member -> known.computeIfAbsent(
                                Counted.of(quota, member), counted -> tallies.recall(counted, now())));
            }
        }
        List<Span> spans = new ArrayList<>();
        known.forEach((counted, entry) -> ranges(counted, entry).stream()
                .filter(range -> !range.isEmpty())
                .map(counted::span)
                .forEach(spans::add));

        Reading reading = counts.read(handlers, spans);

        Map<Part, List<Running>> parts = new HashMap<>();
        for (Running claims : reading.running()) {
            parts.computeIfAbsent(new Part(claims.handler(), null), part -> new ArrayList<>())
                    .add(claims);
            parts.computeIfAbsent(new Part(claims.handler(), claims.key()), part -> new ArrayList<>())
                    .add(claims);
        }
        Map<Counted, Total> logged = logged(known, reading.totals().iterator(), parts);
        for (Quota quota : quotas) {
            List<Running> claims = new ArrayList<>();
            Total total = Total.ZERO;
            for (String member : quota.members()) {
                claims.addAll(parts.getOrDefault(new Part(member, quota.key()), List.of()));
                total = total.plus(logged.getOrDefault(Counted.of(quota, member), Total.ZERO));
            }
            running.put(quota, claims);
            gauges.put(
                    quota,
                    new Gauge(
                            quota,
                            now(),
                            total.plus(sum(holding(quota))).amount(quota),
                            (int) sum(claims).runs(),
                            terms.pace(quota)));
        }
    }

    /** Returns each window's logged total, and remembers what has settled of it. */
    private Map<Counted, Total> logged(
            Map<Counted, Tallies.Entry> known, Iterator<Total> totals, Map<Part, List<Running>> parts) {
        Map<Counted, Total> logged = new HashMap<>();
        known.forEach((counted, entry) -> {
            long from = now() - counted.window();
            List<Total> read = ranges(counted, entry).stream()
                    .map(range -> range.isEmpty() ? Total.ZERO : totals.next())
                    .toList();
            long oldestClaim = parts.getOrDefault(new Part(counted.handler(), counted.key()), List.of()).stream()
                    .mapToLong(Running::claimedAt)
                    .reduce(now(), Math::min);
            Total window = entry.tally().window(from, read);
            logged.put(counted, window);
            tallies.remember(
                    counted, new Tallies.Entry(entry.tally().next(from, read, oldestClaim), entry.since()), window);
        });
        return logged;
    }

    private List<Range> ranges(Counted counted, Tallies.Entry entry) {
        return entry.tally().ranges(now() - counted.window());
    }

    private static Total sum(List<Running> claims) {
        Total sum = Total.ZERO;
        for (Running alike : claims) {
            sum = sum.plus(alike.total());
        }
        return sum;
    }
}
