package io.queuety.internal.admission;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Line;
import io.queuety.internal.limit.Line.Source;
import io.queuety.internal.limit.Line.Use;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Turn;
import io.queuety.internal.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lines that one plan chooses from, each with its gauges. */
final class Board {

    /** Which lanes take part, and how. */
    record Lanes(List<Lane> free, List<Lane> gated, Function<Lane, Use> use) {}

    private final Lineup lineup;
    private final Terms terms;
    private final Usage usage;
    private final List<Line> lines = new ArrayList<>();
    private final Map<String, Source> sources = new HashMap<>();

    /** Must be made under the gated lanes' locks, with a {@code now} that is not after them. */
    Board(
            Store store,
            Tallies tallies,
            LaneMemory memory,
            Catalog catalog,
            Lanes lanes,
            Map<String, Long> turns,
            long now,
            int most) {
        Map<Boolean, List<Lane>> keyed = lanes.gated().stream().collect(Collectors.partitioningBy(Lane::keyed));
        this.lineup = new Lineup(
                store.backlog(),
                memory,
                Stream.concat(lanes.free().stream(), keyed.getOrDefault(false, List.of()).stream())
                        .toList(),
                keyed.getOrDefault(true, List.of()),
                now,
                most);
        this.terms = new Terms(
                store.limits(),
                catalog,
                now,
                lanes.gated().stream().map(Lane::handler).toList(),
                lineup.entries().stream().map(Lineup.Entry::key).toList());

        Set<Lane> free = Set.copyOf(lanes.free());
        List<Lineup.Entry> entries = lineup.entries().stream()
                .filter(entry ->
                        terms.pause(entry.lane().handler(), entry.key()).isEmpty())
                .toList();
        List<List<Quota>> quotas = entries.stream()
                .map(entry -> free.contains(entry.lane())
                        ? List.<Quota>of()
                        : terms.quotas(
                                entry.lane().handler(),
                                entry.key(),
                                entry.lane().limit()))
                .toList();
        this.usage = new Usage(
                store.counts(),
                tallies,
                terms,
                quotas.stream().flatMap(List::stream).toList());

        for (int i = 0; i < entries.size(); i++) {
            Lineup.Entry entry = entries.get(i);
            Lane lane = entry.lane();
            Source source = sources.computeIfAbsent(
                    lane.handler(),
                    handler -> new Source(
                            catalog.group(handler), new Turn(turns.getOrDefault(handler, 0L)), new HashSet<>()));
            if (lane.limit() != null) {
                source.carried().add(usage.gauge(Quota.carried(lane.handler(), lane.limit())));
            }
            List<Gauge> gauges = usage.gauges(quotas.get(i));
            gauges.stream()
                    .filter(gauge -> memory.spent().contains(gauge.quota()))
                    .forEach(Gauge::fill);
            lines.add(new Line(
                    lane,
                    entry.key(),
                    source,
                    memory.turn(lane.handler(), entry.key()),
                    lanes.use().apply(lane),
                    gauges,
                    entry.due(),
                    entry.partial()));
        }
    }

    List<Line> lines() {
        return lines;
    }

    Lineup lineup() {
        return lineup;
    }

    Terms terms() {
        return terms;
    }

    Usage usage() {
        return usage;
    }

    long turnOf(String handler) {
        return requireNonNull(sources.get(handler)).turn().number();
    }
}
