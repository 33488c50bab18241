package io.queuety.internal.admission;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Line;
import io.queuety.internal.limit.Line.Use;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Plan;
import io.queuety.internal.limit.Plan.Pick;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.Claims.Locked;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.Store;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One worker's pass through the limits: lock, read the clock, count, claim at most the room, commit. */
final class Gate {

    private static final long WORKERS_TRUSTED = Micros.SECOND;

    /**
     * What a pass chose.
     *
     * @param admitted the lanes whose locks it got
     * @param claims of the picks from those lanes; the other picks are still to be claimed
     */
    record Passed(Board board, Plan plan, List<Lane> admitted, List<Claim> claims) {}

    private final Store store;
    private final Catalogs catalogs;
    private final Tallies tallies;
    private final LaneMemory memory;
    private List<Leases.Held> workers = List.of();
    private long workersReadAt;

    Gate(Store store, Catalogs catalogs, Tallies tallies, LaneMemory memory) {
        this.store = store;
        this.catalogs = catalogs;
        this.tallies = tallies;
        this.memory = memory;
    }

    Passed pass(Survey survey, Catalog known, long polledAt, Capacity capacity, long lease, Function<Lane, Use> use) {
        List<Lane> foreign = servedElsewhere(survey.foreign(), known, polledAt);
        List<Lane> wanted =
                Stream.concat(survey.gated().stream(), foreign.stream()).toList();
        SortedSet<String> names = new TreeSet<>();
        wanted.forEach(lane -> names.addAll(known.traits(lane.handler()).names()));
        return store.claims().underLock(names, false, locked -> {
            Catalog catalog = catalogs.at(locked.stamp());
            long now = locked.stamp().now();
            List<Lane> admitted = wanted.stream()
                    .filter(lane -> locked.turns()
                            .keySet()
                            .containsAll(catalog.traits(lane.handler()).names()))
                    .toList();
            Board board = new Board(
                    store,
                    tallies,
                    memory,
                    catalog,
                    new Board.Lanes(
                            survey.free(), admitted, lane -> foreign.contains(lane) ? Use.YIELD : use.apply(lane)),
                    locked.turns(),
                    now,
                    capacity.most());
            Plan plan = memory.plan(board.lines(), capacity);

            Set<Lane> underLock = Set.copyOf(admitted);
            List<Pick> picks = plan.picks().stream()
                    .filter(pick -> underLock.contains(pick.line().lane()))
                    .toList();
            List<Claim> claims = locked.claim(
                    picks.stream().map(pick -> pick.job().id()).toList(),
                    new Claimant(lease, now, prefetched(plan, capacity)));
            save(
                    locked,
                    catalog,
                    board,
                    picks.stream().map(Pick::line).distinct().toList());
            return new Passed(board, plan, admitted, claims);
        });
    }

    /** Returns the lanes some of whose picks may have to wait for a thread. */
    static Set<Long> prefetched(Plan plan, Capacity capacity) {
        return plan.picks().size() <= capacity.freeThreads()
                ? Set.of()
                : plan.picks().stream()
                        .map(Pick::line)
                        .filter(line -> line.use() == Use.PREFETCH)
                        .map(line -> line.lane().id())
                        .collect(Collectors.toSet());
    }

    private static void save(Locked locked, Catalog catalog, Board board, List<Line> served) {
        locked.savePaces(served.stream()
                .flatMap(line -> line.gauges().stream())
                .filter(gauge -> gauge.quota().paced())
                .distinct()
                .toList());
        List<Lane> lanes = served.stream().map(Line::lane).distinct().toList();
        locked.saveTurns(lanes.stream()
                .map(Lane::handler)
                .distinct()
                .filter(handler -> catalog.traits(handler).shared())
                .collect(Collectors.toMap(handler -> handler, board::turnOf)));
        for (Lane lane : lanes) {
            if (lane.limit() != null
                    && Micros.of(lane.limit().window())
                            > catalog.row(lane.handler())
                                    .map(Limits.Row::longestWindow)
                                    .orElse(0L)) {
                locked.keepLog(lane.handler(), Micros.of(lane.limit().window()));
            }
        }
    }

    /** Room is left only to a lane that some live worker serves. */
    private List<Lane> servedElsewhere(List<Lane> lanes, Catalog catalog, long now) {
        if (!lanes.isEmpty() && Math.abs(now - workersReadAt) > WORKERS_TRUSTED) {
            workers = catalogs.liveWorkers(now);
            workersReadAt = now;
        }
        return lanes.stream()
                .filter(lane -> workers.stream()
                        .anyMatch(worker ->
                                worker.holder().serves(lane.handler(), catalog.queue(lane.handler(), lane.queue()))))
                .toList();
    }
}
