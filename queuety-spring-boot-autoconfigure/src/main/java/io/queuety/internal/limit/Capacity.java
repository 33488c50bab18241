package io.queuety.internal.limit;

/**
 * How many jobs a worker can take.
 *
 * @param freeThreads those that would start at once
 * @param most those and the ones that it may prefetch
 * @param prefetchLimited whether runs are so short that limited jobs may be prefetched too
 */
public record Capacity(int freeThreads, int most, boolean prefetchLimited) {}
