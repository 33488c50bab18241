package io.queuety.internal.jdbc;

import io.queuety.Job;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Backlog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

class JdbcBacklog implements Backlog {

    private static final String NEXT_LANE = """
            SELECT id, run_at, cost, lane, handler, queue, priority, limit_max, limit_window, job_key
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane > ?
            ORDER BY /*H2 status, */ lane, run_at, id LIMIT 1
            """;

    private static final String NEXT_KEY = """
            SELECT id, run_at, cost, job_key
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due_by_key) */
            WHERE status = 'PENDING' AND lane = ? AND job_key > ?
            ORDER BY /*H2 status, lane, */ job_key, run_at, id LIMIT 1
            """;

    private static final String NEWEST_KEYS = """
            SELECT job_key
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? AND run_at <= ?
            ORDER BY run_at DESC, id DESC LIMIT ?
            """;

    private static final String FIRST_OF_LANE = """
            SELECT id, run_at, cost
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? AND run_at <= ?
            ORDER BY /*H2 status, lane, */ run_at, id LIMIT ?
            """;

    private static final String FIRST_OF_KEY = """
            SELECT id, run_at, cost
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due_by_key) */
            WHERE status = 'PENDING' AND lane = ? AND job_key = ? AND run_at <= ?
            ORDER BY /*H2 status, lane, job_key, */ run_at, id LIMIT ?
            """;

    private static final String AHEAD = """
            SELECT COUNT(*), SUM(cost) FROM queuety_jobs
            WHERE status = 'PENDING' AND lane IN (?) AND run_at <= ?
              AND (priority > ? OR run_at < ? OR (run_at = ? AND id < ?)) AND (? OR job_key = ?)
            """;

    final Database database;

    JdbcBacklog(Database database) {
        this.database = database;
    }

    @Override
    public Poll poll() {
        return database.call(session -> {
            List<LaneHead> lanes = new ArrayList<>();
            long after = -1;
            while (lanes.addAll(session.query(NEXT_LANE, JdbcBacklog::laneHead, after))) {
                after = lanes.get(lanes.size() - 1).lane().id();
            }
            return new Poll(JdbcLimits.stamp(session), lanes);
        });
    }

    @Override
    public List<KeyHead> keys(long lane, String after, int most) {
        return database.call(session -> {
            List<KeyHead> keys = new ArrayList<>();
            String last = after;
            while (keys.size() < most && keys.addAll(session.query(NEXT_KEY, JdbcBacklog::keyHead, lane, last))) {
                last = keys.get(keys.size() - 1).key();
            }
            return keys;
        });
    }

    @Override
    public List<String> newestKeys(long lane, long now, int most) {
        return database.call(session -> session.query(NEWEST_KEYS, (row, index) -> row.getString(1), lane, now, most));
    }

    @Override
    public List<List<Candidate>> peek(List<Part> parts, long now, int most) {
        return database.call(session -> {
            List<List<Candidate>> first = new ArrayList<>();
            for (Part part : parts) {
                first.add(
                        part.key().isEmpty()
                                ? session.query(FIRST_OF_LANE, Rows::candidate, part.lane(), now, most)
                                : session.query(FIRST_OF_KEY, Rows::candidate, part.lane(), part.key(), now, most));
            }
            return first;
        });
    }

    @Override
    public Total ahead(Job job, Collection<Long> lanes, @Nullable String key, long now) {
        long runAt = Micros.of(job.runAt());
        return database.call(session -> session.query(
                        AHEAD,
                        (row, index) -> Rows.total(row, 1),
                        lanes,
                        Math.max(now, runAt),
                        Rows.stored(job.priority()),
                        runAt,
                        runAt,
                        job.id(),
                        key == null,
                        key == null ? "" : key))
                .get(0);
    }

    static LaneHead laneHead(ResultSet row, int index) throws SQLException {
        Lane lane = new Lane(
                row.getLong(4),
                row.getString(5),
                row.getString(6),
                Rows.priority(row.getInt(7)),
                Rows.limit(row.getLong(8), row.getLong(9)),
                !row.getString(10).isEmpty());
        return new LaneHead(lane, Rows.candidate(row, index));
    }

    static KeyHead keyHead(ResultSet row, int index) throws SQLException {
        return new KeyHead(row.getString(4), Rows.candidate(row, index));
    }
}
