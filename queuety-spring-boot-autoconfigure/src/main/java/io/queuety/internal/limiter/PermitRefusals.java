package io.queuety.internal.limiter;

import io.queuety.Explanation.Reason;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Obstacle;
import io.queuety.internal.limit.Room;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.limit.Way;
import io.queuety.internal.limiter.PermitAnswer.Refused;
import io.queuety.internal.limiter.PermitSelector.Verdict;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.usage.StartEstimator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Words the answer to a request that has no room: what holds it, and for how long. */
record PermitRefusals(StartEstimator estimator, EffectiveLimits limits, Usage usage) {

    private static final Duration UNKNOWN_WAIT = Duration.ofSeconds(1);

    /** Takes what it has met in each of its open ways. Room may come in any of them, or with a fallback. */
    PermitAnswer of(PermitAsk ask, List<Verdict> verdicts) {
        List<PermitAnswer> answers = verdicts.stream().map(this::of).toList();
        List<Refused> waits = new ArrayList<>();
        answers.stream()
                .filter(Refused.class::isInstance)
                .map(Refused.class::cast)
                .forEach(waits::add);
        for (Way way : limits.stored().ways(ask.demand())) {
            Duration closed = ask.untilOpen(way);
            if (ask.waits()
                    && way.opensAfter() > 0
                    && verdicts.stream().noneMatch(met -> met.ask().demand().equals(way.demand()))) {
                waits.add(new Refused(
                        ask.demand().handler(), closed.plusNanos(1_000), closed, Set.of(), Optional.empty()));
            }
        }
        if (waits.isEmpty()) {
            return answers.get(0);
        }
        Refused first = Collections.min(waits, Comparator.comparing(Refused::retryAfter));
        return new Refused(
                first.limit(),
                first.retryAfter(),
                waits.stream()
                        .map(Refused::atLeast)
                        .min(Comparator.naturalOrder())
                        .orElseThrow(),
                waits.stream().flatMap(wait -> wait.by().stream()).collect(Collectors.toSet()),
                first.obstacle());
    }

    private PermitAnswer of(Verdict verdict) {
        PermitAsk ask = verdict.ask();
        Room room = verdict.refusal();
        Optional<String> never = ask.neverFits(room.quotas()).or(() -> room.neverFits(ask.cost(), true));
        if (never.isPresent()) {
            return new PermitAnswer.TooLarge(never.get());
        }
        Set<NameAndKey> by = PermitSelector.rows(room.quotas());
        by.addAll(verdict.behind());
        if (ask.metered() && !verdict.behind().isEmpty() && room.pause().isEmpty()) {
            // No two calls cost the same, and a long line would read the log for each of them.
            return new Refused(
                    verdict.behind().iterator().next().name(),
                    UNKNOWN_WAIT.plus(verdict.afterOwnKey()),
                    verdict.afterOwnKey(),
                    by,
                    Optional.empty());
        }
        return estimator
                .obstacle(usage, room, ask.cost(), true)
                .map(obstacle -> new Refused(
                        obstacle.name(),
                        obstacle.waitFrom(usage.now()),
                        atLeast(ask, room, obstacle),
                        by,
                        Optional.of(obstacle)))
                .orElseGet(
                        () -> new Refused(ask.demand().handler(), UNKNOWN_WAIT, Duration.ZERO, by, Optional.empty()));
    }

    private Duration atLeast(PermitAsk ask, Room room, Obstacle obstacle) {
        if (obstacle.until() == Micros.NEVER) {
            // A caller may hope for a resume, but a run must not keep its thread for one.
            boolean hopeless = obstacle.reason() == Reason.LIMITED
                    || (obstacle.reason() == Reason.PAUSED && !ask.held().isEmpty());
            return hopeless ? Bounds.DELAY : Duration.ZERO;
        }
        // Estimates are often far above the real cost, and give the difference back when they are reported.
        boolean onlyEstimates = obstacle.reason() == Reason.LIMITED
                && room.quotas().stream()
                        .filter(used -> used.quota().name().equals(obstacle.name()))
                        .allMatch(used -> used.quota().weighted()
                                && used.quota().meter() == null
                                && used.excess(ask.cost(), true) <= usage.heldByRuns(used.quota()));
        return onlyEstimates ? Duration.ZERO : obstacle.waitFrom(usage.now());
    }
}
