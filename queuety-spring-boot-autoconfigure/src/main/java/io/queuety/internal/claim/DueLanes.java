package io.queuety.internal.claim;

import io.queuety.internal.limit.CandidateQueue.Use;
import io.queuety.internal.limit.Lane;
import java.util.List;
import java.util.stream.Stream;

/**
 * The lanes of one poll, sorted by what to do about them.
 *
 * @param lanes those to try now
 * @param resting those with a due job that are left alone for now
 * @param nextChange when the first of the others becomes due or is resumed
 */
record DueLanes(List<DueLane> lanes, List<Lane> resting, long nextChange) {

    /** Returns the lanes that this worker serves and that have a due job. */
    Stream<Lane> own() {
        return Stream.concat(
                lanes.stream().filter(due -> due.use() != Use.LEAVE).map(DueLane::lane), resting.stream());
    }
}
