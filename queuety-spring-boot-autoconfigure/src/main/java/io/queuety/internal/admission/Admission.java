package io.queuety.internal.admission;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Line.Use;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Plan;
import io.queuety.internal.limit.Plan.Pick;
import io.queuety.internal.store.Backlog.Poll;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Claims jobs for one worker, a round at a time. One thread runs the rounds; any may tell it of changes. */
public final class Admission {

    private static final Comparator<Claim> DUE_ORDER =
            Comparator.comparingLong(Claim::runAt).thenComparingLong(Claim::id);

    private final Engine engine;
    private final Store store;
    private final Duration sleep;
    private final LaneMemory memory = new LaneMemory();
    private final Gate gate;
    private final Aftermath aftermath;
    private final AtomicBoolean newJobs = new AtomicBoolean();
    private final Set<String> freed = ConcurrentHashMap.newKeySet();
    private long revision;

    /** With {@code once}, it takes no more from a limit that it has found full. */
    public Admission(Engine engine, Duration sleep, boolean once) {
        this.engine = engine;
        this.store = engine.store();
        this.sleep = sleep;
        this.gate = new Gate(store, engine.catalogs(), engine.tallies(), memory);
        this.aftermath = new Aftermath(store, memory, sleep, once);
    }

    /** Notes that there may be jobs which a resting lane has not seen. */
    public void onNewJobs() {
        newJobs.set(true);
    }

    /** Notes that a handler's limits may have room earlier than was foreseen. */
    public void onRoomFreed(String handler) {
        freed.add(handler);
    }

    public Round claim(Capacity capacity, long lease) {
        long began = System.nanoTime();
        // Before the poll, or a job that commits in between would be missed.
        boolean sawNewJobs = newJobs.getAndSet(false);
        List<String> sawFreed = List.copyOf(freed);
        sawFreed.forEach(freed::remove);

        Poll poll = store.backlog().poll();
        Catalog catalog = engine.catalogs().at(poll.stamp());
        boolean limitsChanged = catalog.revision() != revision;
        revision = catalog.revision();
        memory.keepOnly(poll.lanes());
        Set<String> freedGroups = sawFreed.stream().map(catalog::group).collect(Collectors.toSet());
        memory.forEachRest((lane, rest) -> {
            if (limitsChanged || freedGroups.contains(catalog.group(lane.handler()))) {
                rest.end();
            } else if (sawNewJobs) {
                rest.onNewJobs();
            }
        });

        Survey survey = new Survey(poll, catalog, engine.lease().holder(), memory);
        long now = poll.stamp().now();
        Attempt attempt = new Attempt(survey, catalog, now, capacity, lease);
        List<Claim> claims = engine.held().claiming(attempt::claim, claimed -> claimed);

        long next = survey.next();
        boolean unsettled = survey.unsettled() || !claims.isEmpty();
        for (Lane lane :
                Stream.concat(survey.free().stream(), survey.gated().stream()).toList()) {
            next = Math.min(next, memory.rest(lane).until());
            unsettled |= memory.rest(lane).unsettled();
        }
        Duration wait = Micros.duration(Math.min(Micros.of(sleep), Math.max(0, next - now)))
                .minusNanos(System.nanoTime() - began);
        return new Round(claims, wait, attempt.needsThread, !unsettled, limitsChanged);
    }

    /** The claiming part of one round. */
    private final class Attempt {

        private final Survey survey;
        private final Catalog catalog;
        private final long now;
        private final Capacity capacity;
        private final long lease;
        private boolean needsThread;

        Attempt(Survey survey, Catalog catalog, long now, Capacity capacity, long lease) {
            this.survey = survey;
            this.catalog = catalog;
            this.now = now;
            this.capacity = capacity;
            this.lease = lease;
        }

        List<Claim> claim() {
            if (!survey.gated().isEmpty()) {
                return throughGate();
            }
            if (survey.free().size() == 1) {
                return fromOneLane(survey.free().get(0));
            }
            if (survey.free().isEmpty()) {
                return List.of();
            }
            Board board = new Board(
                    store,
                    engine.tallies(),
                    memory,
                    catalog,
                    new Board.Lanes(survey.free(), List.of(), this::use),
                    Map.of(),
                    now,
                    capacity.most());
            return withFreePicks(memory.plan(board.lines(), capacity), List.of());
        }

        /** The common case has nothing to choose. */
        private List<Claim> fromOneLane(Lane lane) {
            int jobs = use(lane) == Use.PREFETCH ? capacity.most() : capacity.freeThreads();
            needsThread = jobs == 0;
            return claimFree(
                    needsThread ? Map.of() : Map.of(lane.id(), jobs),
                    jobs > capacity.freeThreads() ? Set.of(lane.id()) : Set.of());
        }

        private List<Claim> throughGate() {
            long began = System.nanoTime();
            Gate.Passed passed = gate.pass(survey, catalog, now, capacity, lease, this::use);
            long took = (System.nanoTime() - began) / 1_000;
            Set<Lane> admitted = Set.copyOf(passed.admitted());
            survey.gated().stream()
                    .filter(lane -> !admitted.contains(lane))
                    .forEach(lane -> memory.rest(lane).contended(now + took));
            Plan plan = passed.plan();
            List<Claim> claims = withFreePicks(plan, passed.claims());
            aftermath.settle(
                    passed.board(),
                    plan,
                    passed.admitted(),
                    !plan.full() && plan.picks().size() < capacity.most(),
                    took);
            return claims;
        }

        /** Claims the plan's picks that need no lock, and puts all claims in the plan's order. */
        private List<Claim> withFreePicks(Plan plan, List<Claim> gated) {
            needsThread = plan.full() && plan.picks().size() < capacity.most();
            Set<Lane> free = Set.copyOf(survey.free());
            Map<Long, Integer> jobsByLane = new HashMap<>();
            plan.picks().stream()
                    .map(pick -> pick.line().lane())
                    .filter(free::contains)
                    .forEach(lane -> jobsByLane.merge(lane.id(), 1, Integer::sum));
            // By number, not by id: workers that chose the same jobs then each get some.
            Map<Long, Deque<Claim>> next = claimFree(jobsByLane, Gate.prefetched(plan, capacity)).stream()
                    .collect(Collectors.groupingBy(Claim::lane, Collectors.toCollection(ArrayDeque::new)));
            Map<Long, Claim> chosen = gated.stream().collect(Collectors.toMap(Claim::id, claim -> claim));
            List<Claim> claims = new ArrayList<>();
            for (Pick pick : plan.picks()) {
                Deque<Claim> ofLane = next.get(pick.line().lane().id());
                Optional.ofNullable(
                                ofLane != null
                                        ? ofLane.poll()
                                        : chosen.get(pick.job().id()))
                        .ifPresent(claims::add);
            }
            return claims;
        }

        private List<Claim> claimFree(Map<Long, Integer> jobsByLane, Set<Long> prefetched) {
            List<Claim> claims = jobsByLane.isEmpty()
                    ? List.of()
                    : store.claims().claimNext(jobsByLane, new Claimant(lease, now, prefetched));
            for (Lane lane : survey.free()) {
                if (claims.isEmpty() && jobsByLane.containsKey(lane.id())) {
                    memory.rest(lane).contended(now);
                } else {
                    memory.rest(lane).briefly(0);
                }
            }
            return claims.stream().sorted(DUE_ORDER).toList();
        }

        /**
         * A place in a pace or a concurrency is for starting now. A transactional job's row must not be written while
         * it runs, which a prefetched one's may be.
         */
        private Use use(Lane lane) {
            Catalog.Traits traits = catalog.traits(lane.handler());
            boolean prefetch = !traits.paced()
                    && !traits.crowdable()
                    && (capacity.prefetchLimited() || !catalog.gated(lane, now))
                    && !requireNonNull(engine.handlers().byName().get(lane.handler()))
                            .settings()
                            .transactional();
            return prefetch ? Use.PREFETCH : Use.START;
        }
    }
}
