package io.queuety.internal.handler;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** What the application's properties say. The names that are known tell how to read an environment variable's. */
public interface PropertyOptions {

    /** Returns {@code queuety.defaults.*}. */
    Defaults defaults();

    /** Returns {@code queuety.handlers.*} by name, also for handlers that are not among the known. */
    Map<String, HandlerOptions> handlers(Set<String> known);

    /** Returns {@code queuety.limits.*} by name, also for limits that are not among the known. */
    Map<String, LimitOptions> limits(Set<String> known);

    /** Returns {@code queuety.queues.*} by name, also for queues that are not among the known. */
    Map<String, QueueOptions> queues(Set<String> known);

    /**
     * The settings of one queue.
     *
     * @param threads Most of this process's threads that the queue may use.
     */
    record QueueOptions(Integer threads) {}

    /** The settings of handlers that have none of their own. */
    record Defaults(String queue, int maxAttempts, Duration backoff, Duration timeout, int maxDeferrals) {}
}
