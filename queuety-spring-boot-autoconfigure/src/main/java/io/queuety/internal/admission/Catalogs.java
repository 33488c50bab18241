package io.queuety.internal.admission;

import io.queuety.internal.store.Leases;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import java.util.List;

/** Keeps the last catalog, and reads it again only when its revision has moved. */
public final class Catalogs {

    private final Store store;
    private volatile Catalog last = new Catalog(List.of());

    public Catalogs(Store store) {
        this.store = store;
    }

    /** Returns the last catalog that this process read, without asking the database. */
    public Catalog last() {
        return last;
    }

    public Catalog current() {
        return at(store.limits().stamp());
    }

    /** Returns the workers whose lease has not lapsed. */
    public List<Leases.Held> liveWorkers(long now) {
        return store.leases().all().stream()
                .filter(held -> held.holder().threads() > 0 && held.expiresAt() > now)
                .toList();
    }

    Catalog at(Stamp stamp) {
        Catalog catalog = last;
        return catalog.revision() == stamp.revision() ? catalog : read();
    }

    Catalog read() {
        Catalog catalog = new Catalog(store.limits().all());
        last = catalog;
        return catalog;
    }
}
