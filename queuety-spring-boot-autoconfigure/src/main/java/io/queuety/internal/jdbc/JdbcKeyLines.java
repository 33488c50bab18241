package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.store.KeyLines;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

class JdbcKeyLines implements KeyLines {

    private static final String RUNNING = """
            SELECT {candidate}, lane, TRUE, job_key FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_finished) */
            WHERE status = 'PROCESSING' AND handler = ? AND NOT permit
            """;

    private static final String FIRST = """
            SELECT {candidate}, lane, worker_id IS NOT NULL, job_key FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_line) */
            WHERE line = ? AND finished_at IS NULL ORDER BY /*H2 line, */ id LIMIT 1
            """;

    /** It locks nothing: InnoDB would wait for open dispatches, and with SKIP LOCKED it would miss another worker's page. */
    private static final String NEXT_PAGE = """
            SELECT id, job_key FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? ORDER BY /*H2 status, lane, */ run_at, id LIMIT ?
            """;

    private static final String LINE_UP = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */ SET lane = ?, line = ?, guarded_handler = ?, handler = ''
            WHERE id = ? AND worker_id IS NULL AND finished_at IS NULL
            """;

    private static final int PAGE = 250;

    final Database database;

    JdbcKeyLines(Database database) {
        this.database = database;
    }

    @Override
    public Map<String, First> firsts(String handler, Collection<String> keys) {
        Map<String, First> firsts = new HashMap<>();
        // In this order, or a job that fails in between could be seen neither running nor waiting.
        database.pinned(session -> session.query(RUNNING, JdbcKeyLines::first, handler))
                .forEach(running -> firsts.put(running.getKey(), running.getValue()));
        firsts.keySet().retainAll(Set.copyOf(keys));
        List<Long> lines = keys.stream()
                .filter(key -> !firsts.containsKey(key))
                .map(key -> Hashes.line(handler, key))
                .toList();
        if (!lines.isEmpty()) {
            database.pinned(session -> firstOfEach(session, lines))
                    .forEach(first -> firsts.put(first.getKey(), first.getValue()));
        }
        return firsts;
    }

    @Override
    public boolean lineUp(Lane lane) {
        long inLine = Hashes.laneInLine(lane);
        return database.transaction(session -> {
            List<Object[]> rows = session.query(
                    NEXT_PAGE,
                    (row, index) -> new Object[] {
                        inLine, Hashes.line(lane.handler(), row.getString(2)), lane.handler(), row.getLong(1)
                    },
                    lane.id(),
                    PAGE);
            session.updateEach(LINE_UP, rows);
            return rows.size() < PAGE;
        });
    }

    List<Map.Entry<String, First>> firstOfEach(Session session, List<Long> lines) throws SQLException {
        List<Map.Entry<String, First>> firsts = new ArrayList<>();
        for (long line : lines) {
            firsts.addAll(session.query(FIRST, JdbcKeyLines::first, line));
        }
        return firsts;
    }

    static Map.Entry<String, First> first(ResultSet row, int index) throws SQLException {
        return Map.entry(row.getString(10), new First(Rows.candidate(row, index), row.getLong(8), row.getBoolean(9)));
    }
}
