package io.queuety.internal.admission;

import io.queuety.Explanation.Reason;
import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Place;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Range;
import io.queuety.internal.store.Counts;
import io.queuety.internal.store.Counts.Moment;
import io.queuety.internal.store.Counts.Running;
import io.queuety.internal.store.Counts.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Works out when full gauges have room again. It needs no lock. */
final class Openings {

    private static final int LARGEST_PAGE = 10_000;

    private final Counts counts;
    private final Usage usage;

    Openings(Counts counts, Usage usage) {
        this.counts = counts;
        this.usage = usage;
    }

    /** Returns the longest of what these gauges hold a job with, supposing that running jobs end now. */
    Optional<Obstacle> obstacle(List<Gauge> gauges, long cost, boolean privileged) {
        List<Obstacle> obstacles = new ArrayList<>();
        for (Gauge gauge : gauges) {
            Quota quota = gauge.quota();
            boolean keyed = quota.key() != null;
            long excess = gauge.excess(cost, privileged);
            if (excess > 0) {
                obstacles.add(new Obstacle(
                        Reason.LIMITED,
                        quota.name(),
                        keyed,
                        quota.tooLarge(cost, privileged) ? Micros.NEVER : freeing(quota, excess)));
            }
            if (gauge.nextSlot() > usage.now()) {
                obstacles.add(new Obstacle(Reason.PACED, quota.name(), keyed, gauge.nextSlot()));
            }
            if (gauge.crowded()) {
                obstacles.add(new Obstacle(Reason.CONCURRENCY, quota.name(), keyed, Micros.NEVER));
            }
        }
        return obstacles.stream().max(Obstacle.BY_LENGTH);
    }

    /** Returns, with one read, the first instant at which anything can leave each quota's window. */
    Map<Quota, Long> firstToLeave(Set<Quota> quotas) {
        List<Quota> ordered = List.copyOf(quotas);
        List<Span> spans = ordered.stream()
                .flatMap(quota -> spans(quota, usage.now() - quota.window()).stream())
                .toList();
        Iterator<List<Moment>> moments = spans.isEmpty()
                ? Collections.emptyIterator()
                : counts.moments(spans, 1).iterator();
        Map<Quota, Long> first = new HashMap<>();
        for (Quota quota : ordered) {
            // A run that has ended may not be recorded yet, and is then dated back.
            long at = usage.holding(quota).stream()
                    .mapToLong(claims -> earliestDate(quota, claims))
                    .reduce(usage.now(), Math::min);
            for (int i = 0; i < quota.members().size(); i++) {
                at = moments.next().stream().mapToLong(Moment::at).reduce(at, Math::min);
            }
            first.put(quota, at + quota.window());
        }
        return first;
    }

    private long earliestDate(Quota quota, Running claims) {
        if (quota.fromStart() && claims.startedAt() != Micros.NEVER) {
            return claims.startedAt();
        }
        // A run that has gone on for over a window can free its place no sooner than a window from now.
        return claims.claimedAt() > usage.now() - quota.window() ? claims.claimedAt() : usage.now();
    }

    /** Walks the window from its start, a page at a time, until {@code excess} has left it. */
    private long freeing(Quota quota, long excess) {
        List<Place> running = usage.holding(quota).stream()
                .map(claims -> new Place(
                        quota.fromStart() ? Math.min(claims.startedAt(), usage.now()) : usage.now(),
                        claims.total().amount(quota)))
                .toList();
        long left = excess;
        long after = usage.now() - quota.window();
        for (int page = 16; after != Micros.NEVER; page = Math.min(LARGEST_PAGE, page * 8)) {
            List<Place> places = new ArrayList<>(running);
            long complete = Micros.NEVER;
            for (List<Moment> moments : counts.moments(spans(quota, after), page)) {
                moments.forEach(moment ->
                        places.add(new Place(moment.at(), moment.total().amount(quota))));
                complete = moments.size() < page
                        ? complete
                        : Math.min(complete, moments.get(page - 1).at());
            }
            Range read = new Range(after, complete);
            places.removeIf(place -> place.at() <= read.after() || place.at() > read.until());
            OptionalLong at = Place.freeing(left, places);
            if (at.isPresent()) {
                return at.getAsLong() + quota.window();
            }
            left -= places.stream().mapToLong(Place::amount).sum();
            after = complete;
        }
        return usage.now() + quota.window();
    }

    private static List<Span> spans(Quota quota, long after) {
        return quota.members().stream()
                .map(member -> Span.of(quota, member, new Range(after, Micros.NEVER)))
                .toList();
    }
}
