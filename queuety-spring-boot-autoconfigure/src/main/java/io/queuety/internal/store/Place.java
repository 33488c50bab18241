package io.queuety.internal.store;

import io.queuety.internal.limit.Cost;
import org.jspecify.annotations.Nullable;

/**
 * A permit's row, by which a run counts in limits that its job's own row does not: one that the job names, or one with
 * a unit. It begins and ends with the run.
 *
 * @param unit the unit whose cost it takes, or null for the plain cost
 */
public record Place(Claim permit, @Nullable String unit) {

    /** Takes null if the run never started. */
    public Ending ending(@Nullable RunRecord run) {
        return run == null
                ? Ending.unstarted(permit)
                : Ending.completed(
                        permit,
                        new RunRecord(run.outcome(), run.started(), run.underWay(), run.finished(), share(run.cost())));
    }

    public Endings.Progress progress(long underWay, Cost cost) {
        return new Endings.Progress(permit, underWay, share(cost));
    }

    private Cost share(Cost cost) {
        return Cost.of(cost.in(unit));
    }
}
