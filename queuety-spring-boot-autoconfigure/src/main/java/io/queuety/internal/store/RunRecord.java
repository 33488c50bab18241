package io.queuety.internal.store;

import io.queuety.Outcome;
import io.queuety.internal.limit.Cost;
import org.jspecify.annotations.Nullable;

/**
 * A run, for its log row. Its instants are {@link System#nanoTime()}, which the store turns into the database's time by
 * their age, so that neither this machine's clock nor a late recording moves a window.
 *
 * @param result what a completed run has reported, as JSON
 */
public record RunRecord(
        Outcome outcome,
        long started,
        long underWay,
        long finished,
        Cost cost,
        @Nullable String result) {

    public RunRecord(Outcome outcome, long started, long underWay, long finished, Cost cost) {
        this(outcome, started, underWay, finished, cost, null);
    }

    public RunRecord as(Outcome other) {
        return new RunRecord(other, started, underWay, finished, cost);
    }
}
