package io.queuety.internal.limit;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** The first due jobs of a lane, or of one key in it. They start in order, so the first one holds up the rest. */
public final class Line {

    /** What a plan may do with a line's jobs. */
    public enum Use {
        /** Claim them for free threads only. */
        START,
        /** Claim them ahead of free threads too. */
        PREFETCH,
        /** Leave their share of the room to another worker. */
        YIELD
    }

    /**
     * What the lines of one handler have in common.
     *
     * @param group the same for handlers that share a limit
     * @param carried the gauges of limits that some of its jobs carry, which all of its jobs count towards
     */
    public record Source(String group, Turn turn, Set<Gauge> carried) {}

    private final Lane lane;
    private final String key;
    private final Source source;
    private final Turn turn;
    private final Use use;
    private final List<Gauge> gauges;
    private final Deque<Candidate> waiting;
    private final boolean partial;
    private List<Gauge> refusedBy = List.of();
    private boolean served;

    /** Takes the gauges that must all have room, and whether more jobs are due than those given. */
    public Line(
            Lane lane,
            String key,
            Source source,
            Turn turn,
            Use use,
            List<Gauge> gauges,
            List<Candidate> due,
            boolean partial) {
        this.lane = lane;
        this.key = key;
        this.source = source;
        this.turn = turn;
        this.use = use;
        this.gauges = gauges;
        this.waiting = new ArrayDeque<>(due);
        this.partial = partial;
    }

    public Lane lane() {
        return lane;
    }

    public String key() {
        return key;
    }

    public Use use() {
        return use;
    }

    public List<Gauge> gauges() {
        return gauges;
    }

    /** Returns the gauges that stopped this line, if any did. */
    public List<Gauge> refusedBy() {
        return refusedBy;
    }

    /** Returns whether the plan gave room to one of its jobs. */
    public boolean served() {
        return served;
    }

    /** Returns whether the plan served it, or found that nothing but its own key holds it. */
    public boolean hadItsChance() {
        return served
                || waiting.isEmpty()
                || refusedBy.stream().anyMatch(gauge -> gauge.quota().key() != null);
    }

    /** Returns the job that is next, or that was refused. */
    public Candidate first() {
        return waiting.getFirst();
    }

    Source source() {
        return source;
    }

    Turn turn() {
        return turn;
    }

    boolean open() {
        return refusedBy.isEmpty() && !waiting.isEmpty();
    }

    /** Returns whether the plan used up the jobs given, while more are due. */
    boolean ranDry() {
        return partial && waiting.isEmpty() && use != Use.YIELD;
    }

    void refuse(List<Gauge> gauges) {
        refusedBy = gauges;
    }

    Candidate skip() {
        return waiting.removeFirst();
    }

    /** Takes the first job's room from every gauge. */
    Candidate serve() {
        Candidate job = waiting.removeFirst();
        gauges.forEach(gauge -> gauge.take(job.cost()));
        for (Gauge gauge : source.carried()) {
            if (!gauges.contains(gauge)) {
                gauge.take(job.cost());
            }
        }
        served = true;
        return job;
    }
}
