package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Range;
import io.queuety.internal.store.Housekeeping;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

final class JdbcHousekeeping implements Housekeeping {

    /** A batch needs its jobs. A job needs those that it waits for, and a cancelled one may yet be revived. Takes whether this one completed. */
    private static final String UNNEEDED = """
              AND (j.batch_id IS NULL OR NOT EXISTS (SELECT 1 FROM queuety_batches b WHERE b.id = j.batch_id))
              AND (SELECT l.job_id FROM queuety_links l JOIN queuety_states d ON d.id = l.job_id
                   WHERE l.before_id = j.id AND (d.status <> 'CANCELLED' OR %s) LIMIT 1) IS NULL
            LIMIT 1000
            """;

    /** To a batch that waits for it, a job that has gone would look as if it had completed. */
    private static final String OLD_CANCELLED = """
            SELECT j.id FROM queuety_states s /*! FORCE INDEX (queuety_states_finished) */ JOIN queuety_jobs j ON j.id = s.id
            WHERE s.finished_at > ? AND s.finished_at <= ? AND s.status = 'CANCELLED' AND (? OR s.handler IN (?))
              AND (SELECT t.id FROM queuety_twins t JOIN queuety_open_batches o ON o.batch_id = t.batch_id WHERE t.job_id = j.id LIMIT 1) IS NULL
            """ + UNNEEDED.formatted("FALSE");

    private static final String OLD_COMPLETED = """
            SELECT j.id FROM queuety_logs r /*! FORCE INDEX (queuety_logs_finished) */ JOIN queuety_jobs j ON j.id = r.job_id
            WHERE r.limit_name = ? AND r.finished_at > ? AND r.finished_at <= ? AND r.job_completed_at IS NOT NULL
            """ + UNNEEDED.formatted("TRUE");

    private static final String CANCELLED_SLICE_END = """
            SELECT finished_at FROM queuety_states /*! FORCE INDEX (queuety_states_finished) */
            WHERE status = 'CANCELLED' AND finished_at > ? AND finished_at <= ? ORDER BY /*H2 status, */ finished_at LIMIT 1 OFFSET 3000
            """;

    private static final String LOG_SLICE_END = """
            SELECT finished_at FROM queuety_logs /*! FORCE INDEX (queuety_logs_finished) */
            WHERE limit_name = ? AND finished_at > ? AND finished_at <= ? ORDER BY /*H2 limit_name, */ finished_at LIMIT 1 OFFSET 2000
            """;

    private static final String OLDEST_OF_LOGS = """
            SELECT name, (SELECT finished_at FROM queuety_logs r /*! FORCE INDEX (queuety_logs_finished) */
                          WHERE r.limit_name = l.name ORDER BY /*H2 limit_name, */ finished_at LIMIT 1)
            FROM queuety_limits l
            """;

    /** These two pass over a job that has been retried since, or that another process is deleting. */
    private static final String LOCK_CANCELLED = """
            SELECT id FROM queuety_states /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND finished_at + 0 <= ? FOR UPDATE SKIP LOCKED
            """;

    private static final String LOCK_COMPLETED =
            "SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) FOR UPDATE SKIP LOCKED";

    private static final String DELETE_BY_ID = "DELETE /*! t */ FROM %s /*! t FORCE INDEX (PRIMARY) */ WHERE id IN (?)";

    private static final List<String> TABLES_BY_JOB = List.of(
            "queuety_results",
            "queuety_links",
            "queuety_steps",
            "queuety_waits",
            "queuety_progress",
            "queuety_replacements",
            "queuety_fingerprints",
            "queuety_additions");

    private static final String DELETE_LOG = """
            DELETE /*! l */ FROM queuety_logs l /*! FORCE INDEX (queuety_logs_finished) */
            WHERE limit_name = ? AND finished_at > ? AND finished_at <= ?
              AND (job_completed_at IS NULL OR (SELECT j.id FROM queuety_jobs j WHERE j.id = l.job_id) IS NULL)
            """;

    private static final String IDLE = """
            plan_max = 0 AND plan_units IS NULL AND GREATEST(paused_until, resets_at + 10000000, awaited_until, warned_until, held_until) < ?
              AND (failures = 0 OR failed_at < ?) AND (learned IS NULL OR (job_key <> '' AND learned_at < ?))
            """;

    private static final String NAMES_WITH_IDLE_KEYS = "SELECT DISTINCT name FROM queuety_keys WHERE " + IDLE;

    private static final String DELETE_IDLE_KEYS =
            "DELETE FROM queuety_keys WHERE name = ? AND paced_at < ? AND " + IDLE;

    /** A key whose last run failed may never have another. */
    private static final long FAILURES_KEPT = Micros.of(Duration.ofDays(7));

    private static final String CLEAR_LIMITS = """
            UPDATE queuety_limits
            SET revision = revision + 1, registered_max = 0, registered_window = 0, paused_until = 0, keys_until = 0,
                longest_plan = 0, registered_units = NULL, turn = 0, sealed_at = 0, summed_from = 0, summed_until = 0, seal_breaks = seal_breaks + 1
            """;

    private final Database database;

    JdbcHousekeeping(Database database) {
        this.database = database;
    }

    @Override
    public long cancelledSliceEnd(Range finished) {
        return sliceEnd(finished, CANCELLED_SLICE_END, finished.after(), finished.until());
    }

    @Override
    public int deleteCancelled(Range finished, @Nullable Collection<String> handlers) {
        List<Long> old = database.pinned(session -> session.longs(
                OLD_CANCELLED,
                finished.after(),
                finished.until(),
                handlers == null,
                handlers == null ? List.of() : handlers));
        return old.isEmpty()
                ? 0
                : database.transaction(
                        session -> deleteJobs(session, session.longs(LOCK_CANCELLED, old, finished.until())));
    }

    @Override
    public Set<String> namesWithOldLog(Map<String, Long> finishedUntil) {
        return database
                .pinned(session -> session.query(
                        OLDEST_OF_LOGS, (row, index) -> Map.entry(row.getString(1), Rows.orNever(row, 2))))
                .stream()
                .filter(oldest -> oldest.getValue() <= finishedUntil.getOrDefault(oldest.getKey(), 0L))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    @Override
    public long logSliceEnd(String name, Range finished) {
        return sliceEnd(finished, LOG_SLICE_END, name, finished.after(), finished.until());
    }

    @Override
    public int deleteCompleted(String handler, Range finished) {
        List<Long> old =
                database.pinned(session -> session.longs(OLD_COMPLETED, handler, finished.after(), finished.until()));
        return old.isEmpty()
                ? 0
                : database.transaction(session -> deleteJobs(session, session.longs(LOCK_COMPLETED, old)));
    }

    @Override
    public int deleteLog(String name, Range finished) {
        return database.transaction(session -> session.update(DELETE_LOG, name, finished.after(), finished.until()));
    }

    @Override
    public List<String> namesWithIdleKeys(long now) {
        return database.call(session -> session.query(
                NAMES_WITH_IDLE_KEYS, (row, index) -> row.getString(1), now, now - FAILURES_KEPT, now - FAILURES_KEPT));
    }

    @Override
    public void deleteIdleKeys(String name, long now, long windowStart) {
        database.transaction(session -> {
            // Under the name's lock, like every other write to its keys.
            session.longs("SELECT turn FROM queuety_limits WHERE name = ? FOR UPDATE", name);
            return session.update(
                    DELETE_IDLE_KEYS,
                    name,
                    windowStart,
                    now,
                    now - FAILURES_KEPT,
                    Math.min(windowStart, now - FAILURES_KEPT));
        });
    }

    @Override
    public void clear() {
        database.joining(true, session -> {
            for (String table : List.of(
                    "jobs",
                    "states",
                    "running",
                    "results",
                    "logs",
                    "keys",
                    "uniques",
                    "windows",
                    "batches",
                    "open_batches",
                    "links",
                    "steps",
                    "progress",
                    "schedules",
                    "replacements",
                    "fingerprints",
                    "twins",
                    "additions",
                    "usage",
                    "failures",
                    "signals",
                    "waits",
                    "deletions")) {
                session.update("DELETE FROM queuety_" + table);
            }
            return session.update(CLEAR_LIMITS);
        });
    }

    @Override
    public void shiftClock(long ahead) {
        database.clock().moveAhead(ahead);
    }

    private long sliceEnd(Range finished, String sql, Object... args) {
        return database.pinned(session -> session.longs(sql, args)).stream().reduce(finished.until(), Math::min);
    }

    /** One that an open dispatch has found as its duplicate stays until the next time. */
    int deleteJobs(Session session, List<Long> locked) throws SQLException {
        JdbcUniqueIds uniqueIds = new JdbcUniqueIds(database.on(session));
        Set<Long> held = uniqueIds.release(locked);
        if (database.dialect().innoDb()) {
            uniqueIds.deleteUnbound(session, locked.size());
        }
        List<Long> free = locked.stream().filter(id -> !held.contains(id)).toList();
        if (free.isEmpty()) {
            return 0;
        }
        for (String table : TABLES_BY_JOB) {
            session.update("DELETE FROM " + table + " WHERE job_id IN (?)", free);
        }
        session.update(DELETE_BY_ID.formatted("queuety_states"), free);
        return session.update(DELETE_BY_ID.formatted("queuety_jobs"), free);
    }
}
