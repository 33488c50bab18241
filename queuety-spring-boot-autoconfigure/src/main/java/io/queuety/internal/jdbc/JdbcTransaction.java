package io.queuety.internal.jdbc;

import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.Transaction;
import java.util.Collection;

/** The tables on the one connection of an open transaction. */
final class JdbcTransaction extends JdbcTables implements Transaction {

    JdbcTransaction(Database database) {
        super(database);
    }

    @Override
    public LockedLimits tryLock(Collection<String> names) {
        return limits().lock(names, "SKIP LOCKED");
    }

    @Override
    public LockedLimits lock(Collection<String> names) {
        return limits().lock(names, "");
    }
}
