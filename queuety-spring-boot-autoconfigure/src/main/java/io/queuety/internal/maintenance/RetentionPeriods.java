package io.queuety.internal.maintenance;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Limits;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How long each name's jobs and log rows are kept. The process that declares a name decides that, so applications that
 * share the tables remove nothing of each other's early. A name that nobody has declared gets the longest period.
 */
record RetentionPeriods(Map<String, Long> byName, long longest) {

    /** For a name that the release before has declared, which did not store its period. */
    private static final long DEFAULT = Micros.of(Duration.ofDays(7));

    static RetentionPeriods of(StoredLimits limits, long own) {
        Map<String, Long> byName = new HashMap<>();
        for (Limits.Row row : limits.rows()) {
            limits.declaration(row.name())
                    .ifPresent(declared -> byName.put(
                            row.name(), declared.retention() > 0 ? declared.retention() : Math.max(own, DEFAULT)));
        }
        return new RetentionPeriods(byName, byName.values().stream().reduce(own, Math::max));
    }

    long of(String name) {
        return byName.getOrDefault(name, longest);
    }

    /** Returns the names of each period that is not the longest. */
    Map<Long, Set<String>> shorter() {
        return byName.keySet().stream()
                .filter(name -> of(name) < longest)
                .collect(Collectors.groupingBy(this::of, Collectors.toSet()));
    }
}
