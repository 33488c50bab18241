package io.queuety.internal.jdbc;

import io.queuety.internal.store.Signals;
import java.sql.SQLException;
import java.util.List;
import org.springframework.dao.DuplicateKeyException;

/**
 * A job stores its wait and then looks for the signal, and a sender stores the signal and then looks for waits. So at least
 * one of them sees the other. A delivery and the ending of the run that waits meet under the lock of the job's state.
 */
class JdbcSignals implements Signals {

    static final int PAGE = 500;
    static final long BYTES_A_PAGE = 16 << 20;

    private static final String EXISTS = "SELECT delivered_at FROM queuety_signals WHERE name = ?";

    private static final String INTO = "INTO queuety_signals (name, signal_value) VALUES (?, ?)";

    /** A job without a state has completed past its wait. */
    private static final String WAITERS = """
            SELECT w.job_id, (SELECT OCTET_LENGTH(signal_value) FROM queuety_signals WHERE name = ?)
            FROM queuety_waits w /*! FORCE INDEX (queuety_waits_name) */
            WHERE w.name = ? AND w.kind = 'SIGNAL' AND w.ended = FALSE
              AND (SELECT s.id FROM queuety_states s WHERE s.id = w.job_id) IS NOT NULL
            LIMIT ?
            """;

    private static final String LOCK =
            "SELECT id FROM queuety_states /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) FOR UPDATE SKIP LOCKED";

    private static final String GIVE = """
            UPDATE queuety_waits /*! FORCE INDEX (PRIMARY) */
            SET ended = TRUE, signal_value = (SELECT g.signal_value FROM queuety_signals g WHERE g.name = ?)
            WHERE job_id IN (?) AND kind = 'SIGNAL' AND name = ? AND NOT COALESCE(ended, FALSE)
            """;

    /** Lacks its condition. A job that is backing off keeps its due time. */
    static final String WAKE = """
            UPDATE queuety_states /*! FORCE INDEX (PRIMARY) */
            SET run_at = CASE WHEN suspended AND lease_id IS NULL THEN LEAST(run_at, {now}) ELSE run_at END,
                signalled = lease_id IS NOT NULL
            """;

    private static final String LOCK_SIGNAL = EXISTS + " FOR UPDATE SKIP LOCKED";

    private static final String MARK = "UPDATE queuety_signals SET delivered_at = {now} WHERE name = ?";

    private static final String DELIVERED_WITHIN = """
            SELECT name FROM queuety_signals /*! FORCE INDEX (queuety_signals_delivered) */
            WHERE delivered_at BETWEEN ? AND ? LIMIT 1000
            """;

    private static final String LOCK_OLD = """
            SELECT name FROM queuety_signals /*! FORCE INDEX (PRIMARY) */
            WHERE name IN (?) AND delivered_at + 0 BETWEEN 1 AND ? FOR UPDATE SKIP LOCKED
            """;

    static final String DELETE =
            "DELETE /*! g */ FROM queuety_signals /*! g FORCE INDEX (PRIMARY) */ WHERE name IN (?)";

    private record Waiter(long job, long signalsBytes) {}

    final Database database;

    JdbcSignals(Database database) {
        this.database = database;
    }

    @Override
    public Sent send(String name, String value) {
        boolean first = store(name, value);
        return new Sent(first, new Delivered(0, first ? Progress.MORE : Progress.DONE, false));
    }

    @Override
    public Delivered deliver(String name) {
        Delivered step = wakePage(name);
        return step.progress() != Progress.DONE || markDelivered(name)
                ? step
                : new Delivered(step.jobs(), Progress.LOCKED, false);
    }

    @Override
    public List<String> undelivered() {
        return database.pinned(session -> session.texts(DELIVERED_WITHIN, UNDELIVERED, UNDELIVERED));
    }

    @Override
    public int deleteOld(long until) {
        return database.transaction(session -> {
            List<String> old = session.texts(DELIVERED_WITHIN, UNDELIVERED + 1, until);
            List<String> locked = old.isEmpty() ? old : session.texts(LOCK_OLD, old, until);
            return locked.isEmpty() ? 0 : session.update(DELETE, locked);
        });
    }

    private boolean store(String name, String value) {
        // A repeat must not fail a transaction whose snapshot hides the first signal, nor have it lock that one's row.
        if (database.callerHasTransaction()
                && database.hasSidePool()
                && !database.call(other -> other.longs(EXISTS, name)).isEmpty()) {
            return false;
        }
        return database.dispatching(false, session -> insert(session, name, value));
    }

    private Delivered wakePage(String name) {
        List<Waiter> waiters = database.pinned(session ->
                session.query(WAITERS, (row, index) -> new Waiter(row.getLong(1), row.getLong(2)), name, name, PAGE));
        // Without a length, the signal was rolled back or has been removed.
        if (waiters.isEmpty() || waiters.get(0).signalsBytes() == 0) {
            return new Delivered(0, Progress.DONE, false);
        }
        List<Long> page = waiters.stream()
                .limit(BYTES_A_PAGE / waiters.get(0).signalsBytes())
                .map(Waiter::job)
                .toList();
        int woken = database.transaction(session -> {
            List<Long> locked = session.longs(LOCK, page);
            boolean given = !locked.isEmpty() && session.update(GIVE, name, locked, name) > 0;
            if (given) {
                session.update(WAKE + "WHERE id IN (?)", locked);
            }
            return locked.size();
        });
        boolean all = woken == waiters.size() && woken < PAGE;
        return new Delivered(woken, all ? Progress.DONE : woken > 0 ? Progress.MORE : Progress.LOCKED, false);
    }

    /** Returns false if its row is locked. */
    private boolean markDelivered(String name) {
        return database.transaction(session -> session.longs(LOCK_SIGNAL, name).isEmpty()
                ? session.longs(EXISTS, name).isEmpty()
                : session.update(MARK, name) > 0);
    }

    private boolean insert(Session session, String name, String value) throws SQLException {
        String sql = switch (database.dialect()) {
            case POSTGRESQL -> "INSERT " + INTO + " ON CONFLICT DO NOTHING";
            // After ON DUPLICATE KEY, the drivers do not say whether the row is new.
            case MYSQL, MARIADB -> "INSERT IGNORE " + INTO;
            case H2 -> "INSERT " + INTO;
        };
        try {
            return session.update(sql, name, value) == 1;
        } catch (SQLException e) {
            if (Database.translate(e) instanceof DuplicateKeyException) {
                return false;
            }
            throw e;
        }
    }
}
