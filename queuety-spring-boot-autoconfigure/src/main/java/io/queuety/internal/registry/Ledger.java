package io.queuety.internal.registry;

import io.queuety.internal.limit.Cost;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.NewPermit;
import io.queuety.internal.store.Place;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A name under which runs are logged.
 *
 * @param unit the unit whose cost is logged there, or null for the plain cost
 */
public record Ledger(String name, @Nullable String unit) {

    public NewPermit permit(String key, Cost cost) {
        return new NewPermit(name, key, cost.in(unit));
    }

    /** Returns the places of one run, from the next of the permits that were opened for them. */
    public static List<Place> places(List<Ledger> ledgers, Iterator<Claim> permits) {
        return ledgers.stream()
                .map(ledger -> new Place(permits.next(), ledger.unit()))
                .toList();
    }
}
