package io.queuety.internal.store;

import java.util.Collection;
import java.util.Map;

/**
 * The limits whose locks a transaction holds.
 *
 * @param turns the turn of each, among the handlers that share a limit
 * @param stamp from after the locks were taken: an earlier one could miss what their last holder did
 */
public record LockedLimits(Map<String, Long> turns, Stamp stamp) {

    public boolean covers(Collection<String> names) {
        return turns.keySet().containsAll(names);
    }
}
