package io.queuety.actuate;

import io.queuety.Limit;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A limit's status is that for a cost of 1, so a weighted limit seems to have room while it holds a larger job. */
final class NextStarts {

    private static final Comparator<LaneHead> TURN = Comparator.comparing(
                    (LaneHead head) -> head.lane().priority())
            .reversed()
            .thenComparingLong(head -> head.first().runAt());

    private NextStarts() {}

    /** Returns how long each weighted handler's next job must wait, under the handler's name and the limit's. */
    static Map<String, Duration> of(LimitInspector inspector, ClusterView view) {
        List<LaneHead> heads = view.lanes().stream()
                .filter(head -> head.first().runAt() <= view.now())
                .filter(head -> weighted(view.limits(), head.lane().handler()))
                .sorted(TURN)
                .toList();
        Set<String> asked = new HashSet<>();
        Map<String, Duration> waits = new HashMap<>();
        for (LaneHead head : heads) {
            String handler = head.lane().handler();
            if (asked.add(handler)) {
                inspector
                        .prospect(
                                view,
                                new Demand(handler, "", null, head.lane().limits()),
                                head.first().cost(),
                                head.lane().privileged())
                        .obstacle()
                        .filter(obstacle -> !obstacle.keyed() && obstacle.until() != Micros.NEVER)
                        .ifPresent(obstacle -> {
                            Duration wait = Micros.duration(obstacle.until() - view.now());
                            waits.putIfAbsent(handler, wait);
                            waits.putIfAbsent(obstacle.name(), wait);
                        });
            }
        }
        return waits;
    }

    private static boolean weighted(StoredLimits limits, String handler) {
        return limits.limitsOf(handler).names().stream()
                .flatMap(name -> limits.rate(name).stream())
                .anyMatch(Limit::weighted);
    }
}
