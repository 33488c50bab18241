package io.queuety.internal.registry;

import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Tables;
import java.util.List;

/** Keeps the stored limits that this process read last, and reads them again only when their revision has moved. */
public final class LimitRegistry {

    private volatile StoredLimits last = StoredLimits.of(List.of());
    private volatile int clockSteps;

    /** Returns the limits without asking the database. They may be out of date. */
    public StoredLimits last() {
        return last;
    }

    /** Returns limits that are at least as new as the stamp. */
    public StoredLimits at(Tables tables, Stamp stamp) {
        // A failover may take the revision back, and other changes then bring it to the same number.
        boolean sameHistory = clockSteps == stamp.clockSteps();
        StoredLimits limits = last;
        if (!sameHistory || limits.revision() != stamp.revision()) {
            limits = read(tables);
            clockSteps = stamp.clockSteps();
        }
        return limits;
    }

    public StoredLimits read(Tables tables) {
        StoredLimits limits = StoredLimits.of(tables.limits().all());
        last = limits;
        return limits;
    }
}
