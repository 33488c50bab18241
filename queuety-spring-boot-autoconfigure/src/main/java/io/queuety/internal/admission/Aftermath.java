package io.queuety.internal.admission;

import io.queuety.Explanation.Reason;
import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Line;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Plan;
import io.queuety.internal.limit.Plan.Pick;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What follows from a plan once its locks are released: lanes rest until they open, and jobs that cannot fit move aside. */
final class Aftermath {

    private static final Logger log = LoggerFactory.getLogger(Aftermath.class);

    /** A look that finds nothing is followed by this many times its length of rest, up to the next bound. */
    private static final int REST_FACTOR = 5;

    private static final long LONGEST_FLOOR = 100 * Micros.MILLISECOND;
    private static final long LONGEST_YIELD = 100 * Micros.MILLISECOND;
    private static final long LONGEST_POSTPONEMENT = 60 * Micros.SECOND;

    private final Store store;
    private final LaneMemory memory;
    private final long sleep;
    private final boolean once;

    Aftermath(Store store, LaneMemory memory, Duration sleep, boolean once) {
        this.store = store;
        this.memory = memory;
        this.sleep = Micros.of(sleep);
        this.once = once;
    }

    /** Takes how long the look took. */
    void settle(Board board, Plan plan, List<Lane> lanes, boolean threadsLeft, long took) {
        long now = board.usage().now();
        plan.oversized().stream()
                .filter(pick -> pick.line().use() != Line.Use.YIELD)
                .forEach(pick -> moveAside(pick, now));

        Set<Quota> full = board.lines().stream()
                .flatMap(line -> refusing(line, Reason.LIMITED))
                .map(Gauge::quota)
                .collect(Collectors.toSet());
        if (once) {
            memory.spent().addAll(full);
        }
        Map<Quota, Long> leaving = new Openings(store.counts(), board.usage()).firstToLeave(full);
        // Room that was left to another worker may stay unused, and no signal tells of it.
        long longest = board.lines().stream().anyMatch(line -> line.use() == Line.Use.YIELD)
                ? Math.min(sleep, LONGEST_YIELD)
                : sleep;
        long floor = now + took + Math.min(LONGEST_FLOOR, REST_FACTOR * took);
        Map<Lane, List<Line>> linesByLane = board.lines().stream().collect(Collectors.groupingBy(Line::lane));
        for (Lane lane : lanes) {
            List<Line> lines = linesByLane.getOrDefault(lane, List.of());
            long opening = lines.stream()
                    .mapToLong(line -> opening(line, leaving))
                    .min()
                    .orElse(Micros.NEVER);
            OptionalLong closedUntil = board.lineup()
                    .page(lane)
                    .map(page -> memory.sweep(lane)
                            .advance(page, lines, Math.min(opening, firstChange(board, lane, page)), threadsLeft))
                    .orElseGet(() ->
                            lines.stream().anyMatch(line -> !line.refusedBy().isEmpty())
                                    ? OptionalLong.of(opening)
                                    : OptionalLong.empty());
            boolean served = lines.stream().anyMatch(Line::served);
            Rest rest = memory.rest(lane);
            if (closedUntil.isEmpty()) {
                rest.briefly(served || !threadsLeft || !lane.keyed() ? 0 : floor);
            } else if (once && lines.stream().anyMatch(line -> awaitsSlot(line, now))) {
                rest.briefly(closedUntil.getAsLong());
            } else {
                boolean crowded = lines.stream()
                        .anyMatch(line ->
                                refusing(line, Reason.CONCURRENCY).findAny().isPresent());
                rest.untilOpening(
                        Math.min(closedUntil.getAsLong(), now + took + longest),
                        served || !lane.keyed() ? 0 : floor,
                        lane.keyed() || crowded);
            }
        }
    }

    /** A worker that runs once waits for a paced start that is near. */
    private boolean awaitsSlot(Line line, long now) {
        return refusing(line, Reason.LIMITED).findAny().isEmpty()
                && refusing(line, Reason.PACED).anyMatch(gauge -> gauge.nextSlot() - now <= sleep);
    }

    /** Returns when the first of a page's keys that could not be planned becomes due or is resumed. */
    private static long firstChange(Board board, Lane lane, KeySweep.Page page) {
        long now = board.usage().now();
        return page.heads().stream()
                .mapToLong(head -> Math.max(
                        head.first().runAt(),
                        board.terms()
                                .pause(lane.handler(), head.key())
                                .map(Obstacle::until)
                                .orElse(0L)))
                .filter(change -> change > now)
                .min()
                .orElse(Micros.NEVER);
    }

    private static long opening(Line line, Map<Quota, Long> leaving) {
        return line.refusedBy().stream()
                .mapToLong(gauge -> gauge.crowded()
                        ? Micros.NEVER
                        : Math.max(gauge.nextSlot(), leaving.getOrDefault(gauge.quota(), 0L)))
                .max()
                .orElse(Micros.NEVER);
    }

    private static Stream<Gauge> refusing(Line line, Reason reason) {
        return line.refusedBy().stream()
                .filter(gauge -> gauge.refusal(line.first().cost(), line.lane().privileged()) == reason);
    }

    /** Fails a job that can never fit. One that only a registered limit is too small for must not hold up the others. */
    private void moveAside(Pick pick, long now) {
        long cost = pick.job().cost();
        boolean privileged = pick.line().lane().privileged();
        List<Quota> tooSmall = pick.line().gauges().stream()
                .map(Gauge::quota)
                .filter(quota -> quota.tooLarge(cost, privileged))
                .toList();
        Optional<String> never = tooSmall.stream()
                .map(quota -> quota.neverFits(cost, privileged))
                .filter(Objects::nonNull)
                .findFirst();
        if (never.isPresent()) {
            log.warn(
                    "Job {} of '{}' has failed. {}",
                    pick.job().id(),
                    pick.line().lane().handler(),
                    never.get());
            store.claims().reject(pick.job().id(), never.get());
        } else {
            store.claims()
                    .postpone(
                            pick.job().id(),
                            now
                                    + Math.max(
                                            Micros.SECOND,
                                            Math.min(
                                                    LONGEST_POSTPONEMENT,
                                                    tooSmall.get(0).window())));
        }
    }
}
