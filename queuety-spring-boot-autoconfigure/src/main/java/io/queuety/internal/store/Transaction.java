package io.queuety.internal.store;

import java.util.Collection;

/** The tables within one of Queuety's own transactions. */
public interface Transaction extends Tables {

    /** Takes the locks of those of these limits that no other transaction holds. */
    LockedLimits tryLock(Collection<String> names);

    /** Waits for the locks of these limits. */
    LockedLimits lock(Collection<String> names);
}
