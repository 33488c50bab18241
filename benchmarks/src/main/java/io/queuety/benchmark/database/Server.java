package io.queuety.benchmark.database;

import java.util.Locale;

/** A kind of database server. */
public enum Server {
    POSTGRESQL("PostgreSQL"),
    MYSQL("MySQL"),
    MARIADB("MariaDB");

    private final String title;

    Server(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    /** Returns its name in scripts/database and in the names of cases. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
