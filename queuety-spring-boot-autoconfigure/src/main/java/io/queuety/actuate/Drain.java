package io.queuety.actuate;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.actuate.Snapshot.HandlerState;
import io.queuety.actuate.Snapshot.LimitState;
import io.queuety.internal.store.Reports.RecentRuns;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Estimates the seconds until the last of the jobs that are due now will have started, if no more arrive. */
final class Drain {

    private final Snapshot snapshot;
    private final Map<String, RecentRuns> recent;

    Drain(Snapshot snapshot, Map<String, RecentRuns> recent) {
        this.snapshot = snapshot;
        this.recent = recent;
    }

    /** Returns the time of the slowest of a limit's handlers, or nothing if one's is unknown. */
    Optional<Double> of(LimitState limit) {
        if (limit.backlog().dueByName() > 0) {
            return Optional.empty();
        }
        List<Optional<Double>> times = snapshot.handlersOf(limit).stream()
                .map(handler -> limit.handlers().contains(handler.name()) ? of(handler) : Optional.of(0.0))
                .toList();
        return times.contains(Optional.<Double>empty())
                ? Optional.empty()
                : times.stream().flatMap(Optional::stream).max(Double::compare);
    }

    Optional<Double> of(HandlerState handler) {
        if (handler.jobs().due() == 0) {
            return Optional.of(0.0);
        }
        List<LimitState> limits = snapshot.limitsOf(handler.name());
        if (handler.workers() == 0
                || limits.stream().anyMatch(limit -> limit.status().paused())) {
            return Optional.empty();
        }
        if (handler.dueWithOwnLimits() > 0
                || limits.stream().anyMatch(limit -> outlastsThePace(limit) || unpredictable(limit))) {
            return Optional.empty();
        }
        RecentRuns runs = recent.getOrDefault(handler.name(), RecentRuns.NONE);
        // A per-key limit's speed depends on how the jobs spread over keys, so only its recent pace tells.
        List<LimitState> rates = limits.stream()
                .filter(limit -> !limit.perKey() && limit.status().limit().isPresent())
                .toList();
        Optional<Double> byLimits =
                rates.stream().map(limit -> through(limit, runs.meanSeconds())).max(Double::compare);
        // A full limit starts jobs in bursts, and the pace of the last burst says nothing of the next.
        boolean held = rates.stream().anyMatch(limit -> !limit.nextStart().isZero());
        if (held || runs.count() == 0) {
            return byLimits;
        }
        return Optional.of(Math.max(handler.jobs().due() / runs.perSecond(), byLimits.orElse(0.0)));
    }

    /** A key may have used a long window's worth in a moment, and now wait for the rest of it. */
    private static boolean outlastsThePace(LimitState limit) {
        Duration window = limit.status().limit().map(Limit::window).orElse(Duration.ZERO);
        return limit.perKey() && window.compareTo(Duration.ofMinutes(1)) > 0;
    }

    /** Nobody knows when a provider is back, or what it will allow after the reset that it has reported. */
    private static boolean unpredictable(LimitState limit) {
        Optional<Double> backlog = limit.backlog().dueAmount();
        return backlog.isEmpty()
                || limit.provider().tripped()
                || limit.provider()
                        .report()
                        .filter(report -> report.remaining() < backlog.get())
                        .isPresent();
    }

    private double through(LimitState limit, double runSeconds) {
        double backlog = limit.backlog().dueAmount().orElseThrow();
        Limit rate = limit.status().limit().orElseThrow();
        if (rate.nextReset().isEmpty()) {
            return seconds(limit, backlog, runSeconds);
        }
        double usable = (double) rate.max() - rate.reserve();
        double resets = Math.ceil((backlog - Math.max(0, usable - limit.status().used())) / usable);
        double untilReset = Replies.seconds(
                Duration.between(snapshot.now(), rate.nextReset().get()));
        return resets <= 0 ? 0 : untilReset + (resets - 1) * Replies.seconds(rate.window());
    }

    /** Returns the time that a limit needs to let a backlog, in places or in cost, through. */
    static double seconds(LimitState state, double backlog, double runSeconds) {
        LimitStatus status = state.status();
        Limit limit = status.limit().orElseThrow();
        double usable = (double) limit.max() - limit.reserve();
        double round = Replies.seconds(limit.window()) + (limit.countFrom() == CountFrom.FINISH ? runSeconds : 0);
        double wait = Replies.seconds(state.nextStart());
        if (limit.paced()) {
            return wait + Math.max(0, backlog - 1) / usable * round;
        }
        double beyondRoom = backlog - Math.max(0, usable - status.used());
        if (beyondRoom <= 0) {
            return 0;
        }
        return (wait > 0 ? wait : round) + (Math.ceil(beyondRoom / usable) - 1) * round;
    }
}
