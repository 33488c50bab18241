package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.InvalidSettingsException;
import java.time.Instant;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.jdbc.support.MetaDataAccessException;

/** The databases that Queuety runs on, and how they differ outside whole statements. */
public enum Dialect {
    POSTGRESQL("(SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)", "\""),
    MYSQL("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))", "`"),
    MARIADB("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))", "`"),
    /** Its own clock stands still within a transaction, and embedded it is the JVM's anyway. */
    H2(null, "\"");

    private static final Pattern H2_HINT = Pattern.compile("/\\*H2 ([^*]*)\\*/");

    private final @Nullable String clock;
    private final String quote;

    Dialect(@Nullable String clock, String quote) {
        this.clock = clock;
        this.quote = quote;
    }

    static Dialect of(DataSource dataSource) {
        try {
            return JdbcUtils.extractDatabaseMetaData(dataSource, data -> {
                Dialect dialect = of(data.getDatabaseProductName(), data.getDatabaseProductVersion());
                ServerVersion.check(dialect, data.getDatabaseProductVersion());
                DriverOptions.check(dialect, data.getConnection());
                return dialect;
            });
        } catch (MetaDataAccessException e) {
            throw new InvalidSettingsException(
                    "Queuety cannot reach its database: "
                            + e.getMostSpecificCause().getMessage(),
                    "Check that it is up, and the DataSource's settings.",
                    e);
        }
    }

    private static Dialect of(String product, String version) {
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> version.contains("MariaDB") ? MARIADB : MYSQL;
            case "H2" -> H2;
            default ->
                throw new InvalidSettingsException(
                        "Queuety does not run on " + product + ".",
                        "Give it a DataSource for PostgreSQL, MySQL, MariaDB or H2, marked @QueuetyDataSource if there are several.",
                        null);
        };
    }

    String now(long ahead) {
        if (clock == null) {
            return Long.toString(Micros.of(Instant.now()) + ahead);
        }
        return ahead == 0 ? clock : "(SELECT " + clock + " + " + ahead + ")";
    }

    /**
     * Opens the comments that are for H2, as MySQL and MariaDB open theirs. H2 sorts by an index only if the order names
     * its columns from the first, and MariaDB may not if it names one that the condition fixes.
     */
    String withHints(String sql) {
        return this == H2 ? H2_HINT.matcher(sql).replaceAll("$1") : sql;
    }

    String withRowLimits(String sql) {
        return switch (this) {
            case POSTGRESQL -> sql;
            case MYSQL, MARIADB -> RowLimits.explicit(sql);
            case H2 -> RowLimits.standard(sql);
        };
    }

    String quoted(String identifier) {
        return quote + identifier + quote;
    }

    /** Returns the clause that locks rows against a writer, and where the database can, against nobody else. */
    String sharedLock() {
        return switch (this) {
            case POSTGRESQL -> " FOR KEY SHARE";
            case MYSQL, MARIADB -> " LOCK IN SHARE MODE";
            case H2 -> " FOR UPDATE";
        };
    }

    boolean innoDb() {
        return this == MYSQL || this == MARIADB;
    }
}
