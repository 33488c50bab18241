package io.queuety.internal.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

final class PostgresKeyLines extends JdbcKeyLines {

    /** Asks for a line as a range, so that only the index of lines gives the order. */
    private static final String FIRSTS = """
            SELECT first.* FROM unnest(?::bigint[]) AS wanted (line), LATERAL (
                SELECT {candidate}, lane, worker_id IS NOT NULL, job_key FROM queuety_jobs
                WHERE line BETWEEN wanted.line AND wanted.line AND finished_at IS NULL ORDER BY line, id LIMIT 1) first
            """;

    PostgresKeyLines(Database database) {
        super(database);
    }

    @Override
    List<Map.Entry<String, First>> firstOfEach(Session session, List<Long> lines) throws SQLException {
        return session.query(FIRSTS, JdbcKeyLines::first, Columns.array(lines));
    }
}
