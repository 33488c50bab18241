package io.queuety.internal.usage;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The seconds until the last of the jobs that are due now will have started. They are empty where that is not known. */
public final class Drain {

    private final ClusterView view;
    private final Map<Lane, Estimate> lastStarts;

    Drain(ClusterView view, Map<Lane, Estimate> lastStarts) {
        this.view = view;
        this.lastStarts = lastStarts;
    }

    public Optional<Double> ofHandler(String handler) {
        return of(lane -> lane.handler().equals(handler));
    }

    /** Covers the jobs that take from it through their handler, and those that name it. */
    public Optional<Double> ofLimit(String name) {
        return of(lane -> view.limits().limitsOf(lane).names().contains(name));
    }

    private Optional<Double> of(Predicate<Lane> lanes) {
        long last = lastStarts.entrySet().stream()
                .filter(lane -> lanes.test(lane.getKey()))
                .mapToLong(lane -> lane.getValue().at())
                .reduce(view.now(), Math::max);
        return last == Micros.NEVER ? Optional.empty() : Optional.of((double) (last - view.now()) / Micros.SECOND);
    }
}
