package io.queuety.internal.limit;

import java.util.List;

/**
 * The first due jobs of a lane, or of one key in it. They start in order, so the first one holds up the rest.
 *
 * @param key empty where the lane is not split by key
 * @param partial whether more jobs are due than these
 */
public record CandidateQueue(Lane lane, String key, Turns turns, Use use, List<Candidate> jobs, boolean partial) {

    /** What a claim may do with a queue's jobs. */
    public enum Use {
        /** Claim them for free threads only. */
        START,
        /** Claim them ahead of free threads too. */
        PREFETCH,
        /** Leave their share of the room to the other worker that serves them. */
        LEAVE
    }

    /**
     * A queue's place among those that share a limit. The lowest number is next.
     *
     * @param group the same for all handlers that limits connect
     */
    public record Turns(String group, long ofHandler, long ofKey) {}

    public Demand demand() {
        return new Demand(lane.handler(), key, lane.limit(), lane.limits());
    }
}
