package io.queuety.actuate;

import io.queuety.Limit;
import io.queuety.internal.admission.Catalog;
import io.queuety.internal.admission.Outlook;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Backlog.LaneHead;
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
    static Map<String, Duration> of(Outlook outlook) {
        List<LaneHead> heads = outlook.lanes().stream()
                .filter(head -> head.first().runAt() <= outlook.now())
                .filter(head -> weighted(outlook.catalog(), head.lane().handler()))
                .sorted(TURN)
                .toList();
        Set<String> asked = new HashSet<>();
        Map<String, Duration> waits = new HashMap<>();
        for (LaneHead head : heads) {
            String handler = head.lane().handler();
            if (asked.add(handler)) {
                outlook.prospect(handler, "", head.first().cost(), head.lane().privileged(), null)
                        .obstacle()
                        .filter(obstacle -> !obstacle.keyed() && obstacle.until() != Micros.NEVER)
                        .ifPresent(obstacle -> {
                            Duration wait = Micros.duration(obstacle.until() - outlook.now());
                            waits.putIfAbsent(handler, wait);
                            waits.putIfAbsent(obstacle.name(), wait);
                        });
            }
        }
        return waits;
    }

    private static boolean weighted(Catalog catalog, String handler) {
        return catalog.traits(handler).names().stream()
                .flatMap(name -> catalog.rate(name).stream())
                .anyMatch(Limit::weighted);
    }
}
