package io.queuety.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * Delivers a page in one statement. A signal that commits by itself is delivered in that same commit. No job can then
 * begin to wait unseen, since the sender holds a lock on the name, which {@link #BEGIN_WAIT} shares.
 */
final class PostgresSignals extends JdbcSignals {

    private static final int NAME_LOCKS = UniqueIdLocks.ADVISORY_CLASS + 2;

    /** Takes the name's {@link #lockOf lock} last. */
    static final String BEGIN_WAIT = """
            INSERT INTO queuety_waits (job_id, kind, name, ends_at)
            SELECT ?, 'SIGNAL', ?, {now} + ? FROM pg_advisory_xact_lock_shared(%s, ?) ON CONFLICT DO NOTHING
            """.formatted(NAME_LOCKS);

    /** {@link #DELIVER} takes the mark back if need be. The lock comes after the insert, which may wait for a caller's open transaction. */
    private static final String SEND = """
            WITH sent AS (
                INSERT INTO queuety_signals (name, signal_value, delivered_at) VALUES (?, ?, {now})
                ON CONFLICT DO NOTHING RETURNING name)
            SELECT 1 FROM sent, LATERAL (SELECT pg_advisory_xact_lock(%s, ?), sent.name OFFSET 0) locked
            """.formatted(NAME_LOCKS);

    /** Returns how many jobs it has woken and whether no more are left, or no row if the signal is gone. */
    private static final String DELIVER = """
            WITH signal AS (
                SELECT name, signal_value, delivered_at > 0 AS marked, LEAST(%s, %s / OCTET_LENGTH(signal_value)) AS page
                FROM queuety_signals WHERE name = ?),
            waiter AS MATERIALIZED (
                SELECT found.* FROM signal, LATERAL (
                    SELECT w.ctid AS address, w.job_id FROM queuety_waits w
                    WHERE w.name = signal.name AND w.kind = 'SIGNAL' AND w.ended = FALSE
                      AND (SELECT s.id FROM queuety_states s WHERE s.id = w.job_id) IS NOT NULL
                    LIMIT signal.page) found),
            locked AS MATERIALIZED (
                SELECT address FROM waiter, LATERAL (
                    SELECT 1 FROM queuety_states WHERE id = waiter.job_id FOR UPDATE SKIP LOCKED) state),
            given AS (
                UPDATE queuety_waits SET ended = TRUE, signal_value = (SELECT signal_value FROM signal)
                WHERE ctid = ANY (ARRAY(SELECT address FROM locked)) AND NOT COALESCE(ended, FALSE)
                RETURNING job_id),
            woken AS (%s WHERE id = ANY (ARRAY(SELECT job_id FROM given))),
            step AS (
                SELECT name, marked, jobs, jobs < page AND jobs = (SELECT COUNT(*) FROM waiter) AS done
                FROM signal, (SELECT COUNT(*) AS jobs FROM locked) counted),
            corrected AS (
                UPDATE queuety_signals SET delivered_at = CASE WHEN (SELECT done FROM step) THEN {now} ELSE 0 END
                WHERE name = (
                    SELECT name FROM queuety_signals WHERE name = (SELECT name FROM step WHERE marked <> done)
                    FOR UPDATE SKIP LOCKED)
                RETURNING name)
            SELECT jobs, done AND (marked OR EXISTS (SELECT FROM corrected)), CASE WHEN ? AND jobs > 0 THEN %s END
            FROM step
            """.formatted(PAGE, BYTES_A_PAGE, WAKE, JdbcNotifications.NOTIFY);

    private final LoneCommits commits = new LoneCommits();

    PostgresSignals(Database database) {
        super(database);
    }

    static int lockOf(String name) {
        return name.hashCode();
    }

    @Override
    public Sent send(String name, String value) {
        if (database.callerHasTransaction()) {
            return super.send(name, value);
        }
        boolean notifies = commits.nextIsLone();
        // Two statements, so that the second sees the waits that have committed while the first took its lock.
        return database.pinned(session -> session.together(
                List.of(SEND, DELIVER),
                results -> new Sent(results.next().next(), delivered(results.next(), notifies)),
                name,
                value,
                lockOf(name),
                name,
                notifies));
    }

    @Override
    public Delivered deliver(String name) {
        boolean notifies = commits.nextIsLone();
        return database.pinned(session ->
                session.together(List.of(DELIVER), results -> delivered(results.next(), notifies), name, notifies));
    }

    private static Delivered delivered(ResultSet row, boolean notified) throws SQLException {
        if (!row.next()) {
            return new Delivered(0, Progress.DONE, false);
        }
        int jobs = row.getInt(1);
        return new Delivered(
                jobs, row.getBoolean(2) ? Progress.DONE : jobs > 0 ? Progress.MORE : Progress.LOCKED, notified);
    }
}
