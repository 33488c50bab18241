package io.queuety.internal.forecast;

import io.queuety.internal.forecast.RunHistory.Guess;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.CandidateQueue;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.JobSelector;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Overtaking;
import io.queuety.internal.limit.Room;
import io.queuety.internal.limit.Selection;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.store.Summaries.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plays a {@link Scenario} forward, with {@link JobSelector} deciding each start as it does in a claim. It supposes that
 * no job arrives and that every run succeeds.
 *
 * <p>Its steps are bounded. It begins job by job, and the more steps it has taken, the more jobs go in each
 * {@link Bundle}. A bundle stays a small share of what its line has started and of the time that has passed.
 */
final class Simulation {

    private static final Capacity ONE_JOB = new Capacity(1, 1, false);

    /** Each start adds this to the share that a bundle may be. */
    private static final double COARSENING = 1.0 / 50_000;

    private static final int MOST_STEPS = 40_000;

    private static final Estimate TOO_FAR = Estimate.unknown("So many jobs come first that it cannot be worked out.");

    /** The answer where a lane has started all of its jobs that were read, and has more. */
    static final Estimate READ_TOO_LITTLE = Estimate.unknown("Too little of the backlog was read.");

    private final long from;
    private final SimulatedCluster cluster;
    private final Set<Slice> awaited;
    private final Map<Long, Long> leftOfCutLanes;
    private final Map<Slice, Estimate> lastStarts = new HashMap<>();
    private final Map<String, SimulatedTurns> turnsInGroup = new HashMap<>();
    private final Map<String, SimulatedTurns> turnsOfKeys = new HashMap<>();
    private final Map<String, Long> startedByHandler = new HashMap<>();
    private final Overtaking overtaking = new Overtaking();
    private long now;
    private double coarseness;

    private Simulation(long from, SimulatedCluster cluster, Set<Slice> awaited, Map<Long, Long> leftOfCutLanes) {
        this.from = from;
        this.now = from;
        this.cluster = cluster;
        this.awaited = awaited;
        this.leftOfCutLanes = leftOfCutLanes;
    }

    /** Returns when the last job of each wanted slice starts. */
    static Map<Slice, Estimate> lastStarts(Scenario scenario, Guess guess, Predicate<Slice> wanted) {
        Set<Slice> awaited = scenario.lines().stream()
                .flatMap(line -> line.slices().stream())
                .filter(wanted)
                .collect(Collectors.toCollection(HashSet::new));
        Simulation simulation = new Simulation(
                scenario.now(), SimulatedCluster.of(scenario, guess), awaited, new HashMap<>(scenario.cut()));
        simulation.lineUp(scenario);
        Map<Slice, Estimate> starts = simulation.run();
        scenario.stuck().forEach((slice, why) -> {
            if (wanted.test(slice)) {
                starts.put(slice, Estimate.unknown(why));
            }
        });
        return starts;
    }

    /** Whoever was served last, or came last, is at the back. */
    private void lineUp(Scenario scenario) {
        RunHistory history = scenario.history();
        inOrderOf(scenario, line -> history.lastStart(line.lane().handler(), null))
                .forEach(line -> handlerTurns(line).join(line.lane().handler()));
        inOrderOf(
                        scenario,
                        line -> Math.max(
                                line.firstDue(), history.lastStart(line.lane().handler(), line.key())))
                .forEach(line -> keyTurns(line).join(line.turnName()));
    }

    private static Stream<JobLine> inOrderOf(Scenario scenario, ToLongFunction<JobLine> instant) {
        return scenario.lines().stream()
                .map(line -> Map.entry(instant.applyAsLong(line), line))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue);
    }

    private Map<Slice, Estimate> run() {
        cluster.advanceTo(now);
        long horizon = from + Micros.of(Bounds.DELAY);
        for (int step = 0; step < MOST_STEPS && now <= horizon && !awaited.isEmpty(); step++) {
            if (leftOfCutLanes.containsValue(0L)) {
                return givingUp(READ_TOO_LITTLE);
            }
            if (!startNext()) {
                advance();
            }
        }
        return givingUp(TOO_FAR);
    }

    private Map<Slice, Estimate> givingUp(Estimate why) {
        awaited.forEach(slice -> lastStarts.put(slice, why));
        return lastStarts;
    }

    /** Returns false if no job can start now. */
    private boolean startNext() {
        List<SimulatedLine> ready = new ArrayList<>();
        List<CandidateQueue> queues = new ArrayList<>();
        Map<Demand, Room> rooms = new HashMap<>();
        for (SimulatedLine line : cluster.lines()) {
            if (line.readyAt() <= now && line.hasThread()) {
                CandidateQueue queue = candidates(line);
                ready.add(line);
                queues.add(queue);
                rooms.put(queue.demand(), line.room(now));
            }
        }
        if (ready.isEmpty()) {
            return false;
        }
        Selection selection = JobSelector.select(queues, new Usage(now, rooms, Map.of()), ONE_JOB, overtaking);
        if (!selection.oversized().isEmpty()) {
            passOver(ready.get(queues.indexOf(selection.oversized().get(0).queue())));
        } else if (!selection.picks().isEmpty()) {
            start(ready.get(queues.indexOf(selection.picks().get(0).queue())));
        } else {
            return false;
        }
        coarseness += COARSENING;
        return true;
    }

    private CandidateQueue candidates(SimulatedLine simulated) {
        JobLine line = simulated.line();
        return new CandidateQueue(
                line.lane(),
                line.key(),
                new CandidateQueue.Turns(
                        line.group(),
                        handlerTurns(line).of(line.lane().handler()),
                        keyTurns(line).of(line.turnName())),
                CandidateQueue.Use.START,
                List.of(simulated.jobs().next()),
                false);
    }

    private void start(SimulatedLine simulated) {
        JobLine line = simulated.line();
        String handler = line.lane().handler();
        Slice slice = simulated.jobs().slice();
        SimulatedLine.Started started =
                simulated.start(now, share(simulated.jobs().taken()), share(now - from));
        handlerTurns(line).served(handler, 1, started.runs(), 1);
        keyTurns(line).served(line.turnName(), line.keys(), started.runs(), slice.share());
        // A bulk run may take the jobs of several slices.
        for (long left = started.jobs(); left > 0 && simulated.jobs().nextDue() <= now; ) {
            long jobs = Math.min(left, simulated.jobs().together(now));
            take(simulated, jobs);
            left -= jobs;
        }
        simulated.gather(now, share(now - from));
    }

    private void take(SimulatedLine simulated, long jobs) {
        Slice slice = simulated.jobs().slice();
        leftOfCutLanes.computeIfPresent(slice.lane(), (lane, left) -> left - jobs);
        long ahead = startedByHandler.merge(simulated.line().lane().handler(), jobs, Long::sum) - 1;
        if (simulated.jobs().take(jobs) && awaited.remove(slice)) {
            long waited = now - Math.max(from, slice.due().last());
            boolean forThread = waited > 0 && 2 * simulated.waitedForThread() > now - from;
            lastStarts.put(slice, new Estimate(now, "", ahead, forThread));
        }
    }

    /** A claim fails or postpones a job that is too large, and goes on with the next. */
    private void passOver(SimulatedLine line) {
        WaitingJobs jobs = line.jobs();
        if (awaited.remove(jobs.slice())) {
            lastStarts.put(jobs.slice(), Estimate.unknown("A job costs more than one of its limits allows."));
        }
        jobs.take(Math.min(1 + share(jobs.taken()), jobs.together(now)));
    }

    private void advance() {
        long next = cluster.nextFreeing(now);
        for (SimulatedLine line : cluster.lines()) {
            next = Math.min(next, line.nextOpening(now));
        }
        if (next != Micros.NEVER) {
            for (SimulatedLine line : cluster.lines()) {
                line.waitUntil(now, next);
            }
            cluster.advanceTo(next);
        }
        now = next;
    }

    private long share(long whole) {
        return (long) (coarseness * whole);
    }

    private SimulatedTurns handlerTurns(JobLine line) {
        return turnsInGroup.computeIfAbsent(line.group(), group -> new SimulatedTurns());
    }

    private SimulatedTurns keyTurns(JobLine line) {
        return turnsOfKeys.computeIfAbsent(line.lane().handler(), handler -> new SimulatedTurns());
    }
}
