package io.queuety.internal.limit;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What {@link JobSelector} has decided.
 *
 * @param picks the jobs to claim, in the order in which they should start
 * @param oversized the jobs that would not fit an empty window
 * @param results what became of each queue, those that got room first and in the order of their last turns
 * @param paces the paced quotas that the picks take from, as they are afterwards
 * @param outOfThreads whether a job with room was left for lack of a thread
 */
public record Selection(
        List<Pick> picks,
        List<Pick> oversized,
        List<QueueResult> results,
        List<QuotaUsage> paces,
        boolean outOfThreads) {

    /** A job, and the queue that it came from. */
    public record Pick(CandidateQueue queue, Candidate job) {}

    /** Returns whether the next job must wait for a free thread, though others could still be prefetched. */
    public boolean needsThread(Capacity capacity) {
        return outOfThreads && picks.size() < capacity.most();
    }

    /** Returns the lanes some of whose picks may have to wait for a thread. */
    public Set<Long> prefetchedLanes(Capacity capacity) {
        return picks.size() <= capacity.freeThreads()
                ? Set.of()
                : picks.stream()
                        .map(Pick::queue)
                        .filter(queue -> queue.use() == CandidateQueue.Use.PREFETCH)
                        .map(queue -> queue.lane().id())
                        .collect(Collectors.toSet());
    }
}
