package io.queuety.actuate;

import io.queuety.LimitStatus;
import io.queuety.internal.store.Reports.Backlog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The whole cluster at about one instant. Each map is in the order of its names.
 *
 * @param now when it was taken, on the database's clock
 * @param handlers every handler that is declared or has unfinished jobs
 * @param limits one for each handler and named limit, also where it restricts nothing
 * @param queues the unfinished jobs of each queue
 * @param workers the live workers
 */
record Snapshot(
        Instant now,
        Map<String, HandlerState> handlers,
        Map<String, LimitState> limits,
        Map<String, Backlog> queues,
        List<Worker> workers) {

    LimitState limit(String name) {
        return Objects.requireNonNull(limits.get(name), name);
    }

    List<HandlerState> handlersOf(LimitState limit) {
        return limit.handlers().stream().map(handlers::get).toList();
    }

    List<LimitState> limitsOf(String handler) {
        return limits.values().stream()
                .filter(limit -> limit.handlers().contains(handler))
                .toList();
    }

    /** A handler's unfinished jobs, and how many live workers have it. */
    record HandlerState(String name, Backlog jobs, int workers) {

        double oldestDueSeconds() {
            return jobs.waited() / 1e6;
        }
    }

    /** A limit, the handlers whose jobs count towards it, and the time until the next of those jobs fits. */
    record LimitState(LimitStatus status, boolean perKey, List<String> handlers, Duration nextStart) {

        boolean restricts() {
            return status.limit().isPresent() || status.concurrency().isPresent();
        }
    }

    /** A live worker. Without queues, it serves them all. */
    record Worker(long id, String name, Instant startedAt, int threads, List<String> handlers, List<String> queues) {}
}
