package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Gauge;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims;
import io.queuety.internal.store.Stamp;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.function.Function;

class JdbcClaims implements Claims {

    private static final String LOCK_NEXT = """
            SELECT id FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? AND run_at <= ?
            ORDER BY /*H2 status, lane, */ run_at, id LIMIT ? FOR UPDATE SKIP LOCKED
            """;

    private static final String LOCK_PENDING = """
            SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND worker_id IS NULL AND finished_at IS NULL FOR UPDATE SKIP LOCKED
            """;

    private static final String CLAIM = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = 'PROCESSING', worker_id = ?, claimed_at = ?, started_at = NULL, reported_cost = NULL,
                claims = claims + 1, attempts = attempts + 1, prefetched = COALESCE(lane IN (?), FALSE)
            WHERE id IN (?)
            """;

    private static final String READ = "SELECT " + Rows.CLAIM + "FROM queuety_jobs j WHERE id IN (?)";

    private static final String LOCK_LIMITS = """
            SELECT name, turn FROM queuety_limits /*! FORCE INDEX (PRIMARY) */ WHERE name IN (?) ORDER BY name FOR UPDATE
            """;

    private static final String INSERT_PERMIT = """
            INSERT INTO queuety_jobs (lane, handler, queue, priority, job_key, cost, payload, run_at, created_at,
                                      claimed_at, worker_id, status, permit, claims, attempts)
            VALUES (0, ?, '', 0, ?, ?, '', ?, ?, ?, ?, 'PROCESSING', TRUE, 1, 1)
            """;

    private static final String REJECT = """
            UPDATE queuety_jobs SET status = 'FAILED', finished_at = {now}, error = ?
            WHERE id = ? AND worker_id IS NULL AND finished_at IS NULL
            """;

    private static final String POSTPONE =
            "UPDATE queuety_jobs SET run_at = ? WHERE id = ? AND worker_id IS NULL AND finished_at IS NULL";

    private static final String SAVE_TURN = "UPDATE queuety_limits SET turn = ? WHERE name = ?";

    private static final String SAVE_PACE =
            "UPDATE queuety_keys SET paced_at = ?, paced_amount = ? WHERE name = ? AND job_key = ?";

    private static final String KEEP_LOG = """
            UPDATE queuety_limits SET longest_window = ?, revision = revision + 1 WHERE name = ? AND longest_window < ?
            """;

    final Database database;

    JdbcClaims(Database database) {
        this.database = database;
    }

    @Override
    public List<Claim> claimNext(Map<Long, Integer> jobsByLane, Claimant claimant) {
        return database.transaction(session -> {
            List<Long> ids = new ArrayList<>();
            for (Map.Entry<Long, Integer> lane : jobsByLane.entrySet()) {
                ids.addAll(session.longs(LOCK_NEXT, lane.getKey(), claimant.now(), lane.getValue()));
            }
            return claimLocked(session, ids, claimant);
        });
    }

    @Override
    public <T> T underLock(SortedSet<String> names, boolean wait, Function<Locked, T> work) {
        return database.transaction(session -> {
            Map<String, Long> turns = new HashMap<>();
            lock(session, names, wait).forEach(row -> turns.put(row.getKey(), row.getValue()));
            // After the locks: what the last holder changed must be seen.
            return work.apply(new Holding(turns, JdbcLimits.stamp(session)));
        });
    }

    @Override
    public void reject(long id, String error) {
        database.transaction(session ->
                session.update(REJECT, error, id) == 0 ? 0 : JdbcJobTable.releaseWaitingUniques(session, List.of(id)));
    }

    @Override
    public void postpone(long id, long runAt) {
        database.call(session -> session.update(POSTPONE, runAt, id));
    }

    List<Map.Entry<String, Long>> lock(Session session, SortedSet<String> names, boolean wait) throws SQLException {
        return session.query(LOCK_LIMITS + (wait ? "" : "SKIP LOCKED"), JdbcClaims::turn, names);
    }

    List<Claim> claim(Session session, List<Long> ids, Claimant claimant) throws SQLException {
        return claimLocked(session, session.longs(LOCK_PENDING, ids), claimant);
    }

    void savePaces(Session session, List<Gauge> gauges) throws SQLException {
        for (Gauge gauge : gauges) {
            String name = gauge.quota().name();
            JdbcLimits.ensureKey(database, session, name, paceKey(gauge));
            session.update(SAVE_PACE, gauge.pace().at(), gauge.pace().amount(), name, paceKey(gauge));
        }
    }

    static Map.Entry<String, Long> turn(ResultSet row, int index) throws SQLException {
        return Map.entry(row.getString(1), row.getLong(2));
    }

    static String paceKey(Gauge gauge) {
        return Objects.requireNonNullElse(gauge.quota().key(), "");
    }

    private static List<Claim> claimLocked(Session session, List<Long> ids, Claimant claimant) throws SQLException {
        if (ids.isEmpty()) {
            return List.of();
        }
        session.update(CLAIM, claimant.lease(), claimant.now(), claimant.prefetchedLanes(), ids);
        return session.query(READ, Rows::claim, ids);
    }

    private final class Holding implements Locked {

        private final Map<String, Long> turns;
        private final Stamp stamp;

        Holding(Map<String, Long> turns, Stamp stamp) {
            this.turns = turns;
            this.stamp = stamp;
        }

        @Override
        public Map<String, Long> turns() {
            return turns;
        }

        @Override
        public Stamp stamp() {
            return stamp;
        }

        @Override
        public List<Claim> claim(List<Long> ids, Claimant claimant) {
            return ids.isEmpty() ? List.of() : database.call(session -> JdbcClaims.this.claim(session, ids, claimant));
        }

        @Override
        public Claim permit(String name, String key, long cost, Claimant claimant) {
            long now = claimant.now();
            return database.call(session -> session.query(
                            READ,
                            Rows::claim,
                            session.insertForId(INSERT_PERMIT, name, key, cost, now, now, now, claimant.lease())))
                    .get(0);
        }

        @Override
        public void saveTurns(Map<String, Long> turns) {
            turns.forEach((handler, turn) -> database.call(session -> session.update(SAVE_TURN, turn, handler)));
        }

        @Override
        public void savePaces(Collection<Gauge> gauges) {
            if (!gauges.isEmpty()) {
                database.run(session -> JdbcClaims.this.savePaces(session, List.copyOf(gauges)));
            }
        }

        @Override
        public void keepLog(String handler, long window) {
            database.call(session -> session.update(KEEP_LOG, window, handler, window));
        }
    }
}
