package io.queuety.internal.jdbc;

import io.queuety.internal.store.Signals;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
import java.util.function.Function;

/** The store on a JDBC database. */
public final class JdbcStore extends JdbcTables implements Store {

    private final Signals signals;

    private JdbcStore(Database database, Signals signals) {
        super(database);
        this.signals = signals;
    }

    public static Store on(Database database) {
        return new JdbcStore(database, new JdbcSignals(database));
    }

    @Override
    public <T> T inTransaction(Function<Transaction, T> work) {
        return database.transaction(session -> work.apply(new JdbcTransaction(database.on(session))));
    }

    @Override
    public Store aside() {
        return new JdbcStore(database.aside(), signals);
    }

    @Override
    public Signals signals() {
        return signals;
    }
}
