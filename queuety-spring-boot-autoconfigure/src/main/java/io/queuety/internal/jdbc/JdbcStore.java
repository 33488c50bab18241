package io.queuety.internal.jdbc;

import io.queuety.internal.store.Store;

/** Puts the store together for one database. */
public final class JdbcStore {

    private JdbcStore() {}

    public static Store on(Database database) {
        boolean postgres = database.dialect() == Dialect.POSTGRESQL;
        return new Store(
                switch (database.dialect()) {
                    case POSTGRESQL -> new PostgresDispatches(database);
                    case MYSQL, MARIADB -> new InnoDbDispatches(database);
                    case H2 -> new JdbcDispatches(database);
                },
                postgres ? new PostgresBacklog(database) : new JdbcBacklog(database),
                postgres ? new PostgresClaims(database) : new JdbcClaims(database),
                postgres ? new PostgresCounts(database) : new JdbcCounts(database),
                postgres ? new PostgresEndings(database) : new JdbcEndings(database),
                new JdbcLimits(database),
                new JdbcLeases(database),
                new JdbcSignals(database),
                new JdbcJobTable(database),
                new JdbcHousekeeping(database));
    }
}
