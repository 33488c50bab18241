package io.queuety.internal.limit;

import java.util.Map;

/**
 * How many jobs a worker can take.
 *
 * @param freeThreads those that would start at once
 * @param most those and the ones that it may prefetch
 * @param prefetchLimited whether runs are so short that limited jobs may be prefetched too
 * @param freeOfQueues how many more threads each queue that has a cap may use
 */
public record Capacity(int freeThreads, int most, boolean prefetchLimited, Map<String, Integer> freeOfQueues) {

    public Capacity(int freeThreads, int most, boolean prefetchLimited) {
        this(freeThreads, most, prefetchLimited, Map.of());
    }

    /** Returns how many more of a queue's jobs its cap allows. */
    public int freeOf(String queue) {
        return freeOfQueues.getOrDefault(queue, Integer.MAX_VALUE);
    }
}
