package io.queuety.benchmark.database;

import java.util.List;
import java.util.Locale;

/** What contenders have asked of a PostgreSQL database since this was made. */
public final class Traffic {

    private static final String BY_CONTENDERS = """
             FROM pg_stat_statements
            WHERE userid = 'contender'::regrole AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
            """;

    private static final String WAL_POSITION = "SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint";

    private final Database database;
    private final long walBefore;

    public Traffic(Database database) {
        this.database = database;
        database.jdbc().execute("SELECT pg_stat_statements_reset()");
        walBefore = database.number(WAL_POSITION);
    }

    /** Counts BEGIN and COMMIT too. */
    public long statements() {
        return database.number("SELECT coalesce(sum(calls), 0)::bigint" + BY_CONTENDERS);
    }

    public long walBytes() {
        return database.number(WAL_POSITION) - walBefore;
    }

    /** Returns the statements that took longest in all, as lines of a table. */
    public String slowest() {
        List<String> lines = database.jdbc()
                .query(
                        "SELECT total_exec_time, calls, rows, shared_blks_hit + shared_blks_read, wal_bytes, query"
                                + BY_CONTENDERS + "ORDER BY total_exec_time DESC LIMIT 8",
                        (row, index) -> String.format(
                                Locale.ROOT,
                                "%9.1f %7d %8d %9d %10d  %.240s",
                                row.getDouble(1),
                                row.getLong(2),
                                row.getLong(3),
                                row.getLong(4),
                                row.getLong(5),
                                row.getString(6).replaceAll("\\s+", " ")));
        return "       ms   calls     rows    blocks  WAL bytes  statement\n" + String.join("\n", lines);
    }
}
