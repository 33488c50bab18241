package io.queuety.internal.jdbc;

import io.queuety.Job;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.PendingJobs;
import io.queuety.internal.store.PendingJobs.LaneHead;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

class JdbcPendingJobs implements PendingJobs {

    private static final String NEXT_LANES = """
            SELECT {candidate}, lane, {handler}, queue, priority, limit_max, limit_window, job_key, limit_names, line
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane > ? ORDER BY /*H2 status, */ lane, run_at, id LIMIT ?
            """;

    private static final String STAMP_AND_NEXT_TICK = """
            SELECT {now}, COALESCE(SUM(revision), 0), (SELECT MIN(next_tick) FROM queuety_schedules) FROM queuety_limits
            """;

    private static final String NEXT_KEYS = """
            SELECT {candidate}, job_key FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due_by_key) */
            WHERE status = 'PENDING' AND lane = ? AND job_key > ? ORDER BY /*H2 status, lane, */ job_key, run_at, id LIMIT ?
            """;

    private static final String NEWEST_KEYS = """
            SELECT job_key FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? AND run_at BETWEEN ? AND ? ORDER BY run_at DESC, id DESC LIMIT ?
            """;

    private static final String FIRST_OF_LANE = """
            SELECT {candidate} FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? AND run_at BETWEEN ? AND ? AND (run_at > ? OR (run_at = ? AND id >= ?))
            ORDER BY /*H2 status, lane, */ run_at, id LIMIT ?
            """;

    private static final String FIRST_OF_KEY = """
            SELECT {candidate} FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due_by_key) */
            WHERE status = 'PENDING' AND lane = ? AND job_key = ?
              AND run_at BETWEEN ? AND ? AND (run_at > ? OR (run_at = ? AND id >= ?))
            ORDER BY /*H2 status, lane, job_key, */ run_at, id LIMIT ?
            """;

    private static final String AHEAD = """
            SELECT COUNT(*) FROM queuety_jobs
            WHERE status = 'PENDING' AND lane IN (?) AND run_at <= ?
              AND (priority > ? OR run_at < ? OR (run_at = ? AND id < ?)) AND (? OR job_key = ?)
            """;

    private static final String POSTPONE = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */ SET first_due_at = COALESCE(first_due_at, run_at), run_at = ?
            WHERE id IN (?) AND worker_id IS NULL AND finished_at IS NULL
            """;

    private static final int LONGEST_HOP = 512;

    /** Reads the index entries after those of one lane or key. */
    private interface Hop<T, G> {
        List<T> read(G after, int most) throws SQLException;
    }

    final Database database;

    JdbcPendingJobs(Database database) {
        this.database = database;
    }

    @Override
    public Poll poll() {
        return database.call(session -> {
            List<LaneHead> lanes = firstOfEach(
                    (after, most) -> session.query(NEXT_LANES, JdbcPendingJobs::laneHead, after, most),
                    (LaneHead head) -> head.lane().id(),
                    Long.MIN_VALUE,
                    Integer.MAX_VALUE);
            long asked = System.nanoTime();
            return session.query(
                            STAMP_AND_NEXT_TICK,
                            (row, index) -> Poll.of(
                                    database.clock().stamp(row.getLong(1), row.getLong(2), asked, System.nanoTime()),
                                    lanes,
                                    Rows.orNever(row, 3)))
                    .get(0);
        });
    }

    @Override
    public Poll poll(Collection<LaneHead> known) {
        return database.call(session -> {
            List<LaneHead> lanes = new ArrayList<>();
            for (LaneHead head : known) {
                first(session, new Part(head.lane().id(), "", head.first()), Micros.NEVER, 1)
                        .forEach(job -> lanes.add(new LaneHead(head.lane(), job)));
            }
            return Poll.of(new JdbcLimits(database.on(session)).stamp(), lanes, Micros.NEVER);
        });
    }

    @Override
    public List<KeyHead> keys(long lane, String after, int most) {
        return database.call(session -> firstOfEach(
                (last, rows) -> session.query(NEXT_KEYS, JdbcPendingJobs::keyHead, lane, last, rows),
                KeyHead::key,
                after,
                most));
    }

    @Override
    public List<String> newestKeys(LaneHead lane, long now, int most) {
        return database.pinned(session -> session.query(
                NEWEST_KEYS,
                (row, index) -> row.getString(1),
                lane.lane().id(),
                lane.first().runAt(),
                now,
                most));
    }

    @Override
    public List<List<Candidate>> peek(List<Part> parts, long now, int most) {
        return database.call(session -> {
            List<List<Candidate>> first = new ArrayList<>();
            for (Part part : parts) {
                first.add(first(session, part, now, most));
            }
            return first;
        });
    }

    @Override
    public long ahead(Job job, Collection<Long> lanes, @Nullable String key, long now) {
        long runAt = Micros.of(job.runAt());
        return database.call(session -> session.longs(
                        AHEAD,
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

    @Override
    public void postpone(List<Long> ids, long runAt) {
        if (!ids.isEmpty()) {
            database.pinned(session -> session.update(POSTPONE, runAt, ids));
        }
    }

    static LaneHead laneHead(ResultSet row, int index) throws SQLException {
        Lane lane = new Lane(
                row.getLong(8),
                row.getString(9),
                row.getString(10),
                Rows.priority(row.getInt(11)),
                Rows.limit(row.getLong(12), row.getLong(13)),
                Rows.names(row.getString(15)),
                !row.getString(14).isEmpty(),
                Expiry.ofLane(row.getLong(7)),
                row.getLong(16) != 0);
        return new LaneHead(lane, Rows.candidate(row, index));
    }

    static KeyHead keyHead(ResultSet row, int index) throws SQLException {
        return new KeyHead(row.getString(8), Rows.candidate(row, index));
    }

    private static List<Candidate> first(Session session, Part part, long until, int most) throws SQLException {
        long from = part.from().runAt();
        long id = part.from().id();
        return part.key().isEmpty()
                ? session.query(FIRST_OF_LANE, Rows::candidate, part.lane(), from, until, from, from, id, most)
                : session.query(
                        FIRST_OF_KEY, Rows::candidate, part.lane(), part.key(), from, until, from, from, id, most);
    }

    /** Returns each group's first entry. Hops get longer while groups are small, and stay short over a backlog. */
    private static <T, G> List<T> firstOfEach(Hop<T, G> hop, Function<T, G> groupOf, G after, int most)
            throws SQLException {
        List<T> firsts = new ArrayList<>();
        G last = after;
        int length = 2;
        while (firsts.size() < most) {
            int asked = Math.min(length, most - firsts.size());
            int before = firsts.size();
            List<T> entries = hop.read(last, asked);
            for (T entry : entries) {
                if (!groupOf.apply(entry).equals(last)) {
                    firsts.add(entry);
                    last = groupOf.apply(entry);
                }
            }
            if (entries.size() < asked) {
                break;
            }
            length = Math.min(LONGEST_HOP, 2 * (firsts.size() - before));
        }
        return firsts;
    }
}
