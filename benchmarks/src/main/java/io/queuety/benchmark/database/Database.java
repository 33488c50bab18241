package io.queuety.benchmark.database;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** One contender's database, as the benchmark sees it from outside the contender. */
public final class Database implements AutoCloseable {

    private final Server server;
    private final String url;
    private final SingleConnectionDataSource connection;
    private final JdbcTemplate jdbc;

    Database(Server server, String url) {
        this.server = server;
        this.url = url;
        connection = new SingleConnectionDataSource(url, true);
        jdbc = new JdbcTemplate(connection);
        if (server == Server.POSTGRESQL) {
            jdbc.execute("CREATE EXTENSION IF NOT EXISTS pg_stat_statements");
        }
    }

    public Server server() {
        return server;
    }

    /** Returns the URL that a contender connects to. */
    public String url() {
        return url.replace("user=postgres", "user=contender");
    }

    public JdbcTemplate jdbc() {
        return jdbc;
    }

    public long number(String query) {
        return requireNonNull(jdbc.queryForObject(query, Long.class));
    }

    public boolean finds(String query) {
        return !jdbc.queryForList(query).isEmpty();
    }

    /** Returns a second connection, which keeps seeing the tables as its first query saw them until it is closed. */
    public Database openSnapshot() {
        Database reader = new Database(server, url);
        if (server == Server.POSTGRESQL) {
            reader.jdbc.execute("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        } else {
            reader.jdbc.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            reader.jdbc.execute("START TRANSACTION READ ONLY");
        }
        return reader;
    }

    /** Gives the planner the statistics that it would soon gather by itself. */
    public void analyze(String table) {
        jdbc.execute((server == Server.POSTGRESQL ? "ANALYZE " : "ANALYZE TABLE ") + table);
    }

    /** Removes dead rows now, or autovacuum would do it during someone else's trial. */
    public void vacuum() {
        if (server == Server.POSTGRESQL) {
            jdbc.execute("VACUUM " + String.join(", ", tables()));
        }
    }

    /** Finishes the work that seeding leaves for the server's background processes. */
    public void settle() {
        vacuum();
        tables().forEach(this::analyze);
        if (server == Server.POSTGRESQL) {
            jdbc.execute("CHECKPOINT");
        } else {
            jdbc.execute("FLUSH TABLES " + String.join(", ", tables()) + " FOR EXPORT");
            jdbc.execute("UNLOCK TABLES");
        }
    }

    /** Empties every table but those that describe the schema. */
    public void empty() {
        if (server == Server.POSTGRESQL) {
            jdbc.execute("TRUNCATE " + String.join(", ", tables()) + " CASCADE");
        } else {
            tables().forEach(table -> jdbc.execute("TRUNCATE " + table));
        }
    }

    private List<String> tables() {
        String ours = server == Server.POSTGRESQL ? "NOT IN ('pg_catalog', 'information_schema')" : "= database()";
        return jdbc
                .query(
                        "SELECT table_schema, table_name FROM information_schema.tables"
                                + " WHERE table_type = 'BASE TABLE' AND table_schema " + ours,
                        (row, index) -> row.getString(1) + "." + row.getString(2))
                .stream()
                .filter(table -> !table.matches(".*(schema_history|migrations|metadata)"))
                .toList();
    }

    @Override
    public void close() {
        connection.destroy();
    }
}
