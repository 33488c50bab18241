package io.queuety.internal.limiter;

import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.HighWater;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Follows what each handler's runs cost in this process, and says when the stored estimate should follow. */
final class RunEstimates {

    /** An estimate that is within this share of the stored one is not worth a transaction. */
    private static final double CLOSE_ENOUGH = 0.1;

    private static final long SHORTEST_GAP = Duration.ofMillis(100).toNanos();

    /** A run need not be admitted with what is stored, so it is little reason to store the same again. */
    private static final long GAP_OF_REPEATS = Duration.ofSeconds(2).toNanos();

    private record Stored(long at, Map<String, Long> estimates) {

        long gapBefore(Map<String, Long> next) {
            return next.entrySet().stream()
                            .anyMatch(unit -> differs(unit.getValue(), estimates.getOrDefault(unit.getKey(), -1L)))
                    ? SHORTEST_GAP
                    : GAP_OF_REPEATS;
        }
    }

    private final Map<String, Map<String, Double>> estimates = new HashMap<>();
    private final Map<String, Stored> stored = new HashMap<>();

    /** Takes what a run was admitted with and what it has cost. Returns the estimates to store, if any. */
    synchronized Optional<Map<String, Long>> after(String handler, Cost admitted, Map<String, Long> sample) {
        Map<String, Double> own = estimates.computeIfAbsent(handler, first -> new HashMap<>());
        Map<String, Long> changed = new HashMap<>();
        boolean guessed = false;
        for (Map.Entry<String, Long> unit : sample.entrySet()) {
            long before = admitted.in(unit.getKey());
            double recent = own.merge(unit.getKey(), (double) unit.getValue(), HighWater::after);
            // Or a handler that has used a unit once would wait for room in it for ever.
            long estimate = recent < 0.5 ? 0 : (long) Math.ceil(recent);
            // A cost of 1 is what a job is admitted with while nothing is stored.
            guessed |= before == 1 && (estimate != 1 || !stored.containsKey(handler));
            if (before == 1 || differs(estimate, before)) {
                changed.put(unit.getKey(), estimate);
            }
        }
        long now = System.nanoTime();
        Stored last = stored.get(handler);
        if (changed.isEmpty() || (!guessed && last != null && now - last.at() < last.gapBefore(changed))) {
            return Optional.empty();
        }
        stored.put(handler, new Stored(now, changed));
        return Optional.of(changed);
    }

    private static boolean differs(long estimate, long before) {
        return estimate > before || (double) (before - estimate) > CLOSE_ENOUGH * (double) before;
    }
}
