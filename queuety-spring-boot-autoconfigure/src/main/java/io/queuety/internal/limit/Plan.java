package io.queuety.internal.limit;

import io.queuety.Priority;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;

/**
 * Chooses the jobs to claim. Priority comes first. Among handlers that share a limit, handlers and then keys take
 * turns; otherwise the job that was due first goes first. A job takes from all of its gauges or from none.
 */
public final class Plan {

    /** A job, and the line that it came from. */
    public record Pick(Line line, Candidate job) {}

    private final List<Pick> picks = new ArrayList<>();
    private final List<Pick> oversized = new ArrayList<>();
    private final int freeThreads;
    private final int most;
    private long lastTurn;
    private boolean full;

    private Plan(int freeThreads, int most, long lastTurn) {
        this.freeThreads = freeThreads;
        this.most = most;
        this.lastTurn = lastTurn;
    }

    /** Plans at most {@code most} jobs. Those served get turns after {@code lastTurn}, and after every line's. */
    public static Plan of(List<Line> lines, int freeThreads, int most, long lastTurn) {
        Map<Priority, Map<String, List<Line>>> levels = new TreeMap<>(Comparator.reverseOrder());
        long last = lastTurn;
        for (Line line : lines) {
            last = Math.max(
                    last, Math.max(line.turn().number(), line.source().turn().number()));
            levels.computeIfAbsent(line.lane().priority(), priority -> new HashMap<>())
                    .computeIfAbsent(line.source().group(), group -> new ArrayList<>())
                    .add(line);
        }
        Plan plan = new Plan(freeThreads, most, last);
        for (Map<String, List<Line>> groups : levels.values()) {
            plan.serve(groups.values());
            // Jobs of this priority that the plan was not shown must not lose their room to a lower one.
            if (plan.full || groups.values().stream().flatMap(List::stream).anyMatch(Line::ranDry)) {
                break;
            }
        }
        return plan;
    }

    /** Returns the jobs to claim, in the order in which they should start. */
    public List<Pick> picks() {
        return picks;
    }

    /** Returns the jobs that would not fit an empty window. */
    public List<Pick> oversized() {
        return oversized;
    }

    /** Returns whether the plan ended for lack of threads. */
    public boolean full() {
        return full;
    }

    /** Returns the highest turn given. */
    public long lastTurn() {
        return lastTurn;
    }

    private record Next(Line line, Candidate job, List<Line> group) {}

    private void serve(Collection<List<Line>> groups) {
        Queue<Next> queue = new PriorityQueue<>(Comparator.comparing(Next::job, Candidate.DUE_ORDER));
        groups.forEach(group -> offerNext(group, queue));
        while (!full && !queue.isEmpty()) {
            Next next = queue.remove();
            consider(next.line());
            offerNext(next.group(), queue);
        }
    }

    private static void offerNext(List<Line> group, Queue<Next> queue) {
        Line next = null;
        for (Line line : group) {
            if (line.open() && (next == null || precedes(line, next))) {
                next = line;
            }
        }
        if (next != null) {
            queue.add(new Next(next, next.first(), group));
        }
    }

    private static boolean precedes(Line one, Line other) {
        int order =
                Long.compare(one.source().turn().number(), other.source().turn().number());
        if (order == 0) {
            order = Long.compare(one.turn().number(), other.turn().number());
        }
        return (order == 0 ? Candidate.DUE_ORDER.compare(one.first(), other.first()) : order) < 0;
    }

    private void consider(Line line) {
        long cost = line.first().cost();
        boolean privileged = line.lane().privileged();
        List<Gauge> refusing = new ArrayList<>(0);
        for (Gauge gauge : line.gauges()) {
            if (gauge.quota().tooLarge(cost, privileged)) {
                oversized.add(new Pick(line, line.skip()));
                return;
            }
            if (gauge.refusal(cost, privileged) != null) {
                refusing.add(gauge);
            }
        }
        if (refusing.isEmpty()) {
            admit(line);
        } else {
            line.refuse(refusing);
            // One that only stands behind a large job must not pass that wait on to its other limits.
            if (refusing.stream().noneMatch(gauge -> gauge.keptFrom(cost, privileged))) {
                keepRoom(line, refusing, cost);
            }
        }
    }

    private void admit(Line line) {
        if (line.use() != Line.Use.YIELD && picks.size() >= (line.use() == Line.Use.PREFETCH ? most : freeThreads)) {
            // Prefetching past this job would keep every thread busy, and it would never get one.
            full = true;
            return;
        }
        Candidate job = line.serve();
        line.source().turn().moveTo(++lastTurn);
        line.turn().moveTo(lastTurn);
        if (line.use() != Line.Use.YIELD) {
            picks.add(new Pick(line, job));
        }
    }

    /**
     * Lets room build up for a large job, which small ones would otherwise starve. It keeps none where something
     * narrower or slower holds it anyway, such as its own key, since that must delay no other job.
     */
    private static void keepRoom(Line line, List<Gauge> refusing, long cost) {
        for (Gauge gauge : line.gauges()) {
            Quota kept = gauge.quota();
            if (kept.weighted()
                    && refusing.stream()
                            .map(Gauge::quota)
                            .allMatch(holding -> holding.weighted()
                                    && holding.window() <= kept.window()
                                    && (holding.key() == null || kept.key() != null))) {
                gauge.keep(cost);
            }
        }
    }
}
