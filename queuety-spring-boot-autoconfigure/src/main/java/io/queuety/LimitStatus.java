package io.queuety;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * One limit, or one key of it, across the whole cluster.
 *
 * @param name the handler's or named limit's name
 * @param limit the limit in force, if there is one
 * @param registered whether its numbers were set at run time instead of being declared
 * @param used the places, or the cost, taken in the current window, by running jobs too
 * @param running the jobs and permits that are running under it
 * @param concurrency the most that may run at once, if that is limited
 * @param paused whether it is paused
 * @param pausedUntil when a provider's pause ends; empty for a pause that lasts until {@code resume}
 * @param timeUntilAvailable see {@link QueuetyRateLimiter#timeUntilAvailable(String)}
 */
public record LimitStatus(
        String name,
        Optional<Limit> limit,
        boolean registered,
        long used,
        int running,
        Optional<Integer> concurrency,
        boolean paused,
        Optional<Instant> pausedUntil,
        Duration timeUntilAvailable) {}
