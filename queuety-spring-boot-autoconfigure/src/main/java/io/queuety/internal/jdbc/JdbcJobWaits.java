package io.queuety.internal.jdbc;

import io.queuety.JobQuery;
import io.queuety.JobWait;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.JobWaits;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

final class JdbcJobWaits implements JobWaits {

    private static final String BEGIN =
            "INSERT INTO queuety_waits (job_id, kind, name, ends_at) VALUES (?, ?, ?, {now} + ?)";

    private static final String READ = """
            SELECT ended, ends_at - {now},
                   CASE WHEN ended OR kind <> 'SIGNAL' THEN signal_value
                        ELSE (SELECT g.signal_value FROM queuety_signals g WHERE g.name = w.name) END
            FROM queuety_waits w /*! FORCE INDEX (PRIMARY) */ WHERE job_id = ? AND kind = ? AND name = ?
            """;

    private static final String END = """
            UPDATE queuety_waits /*! FORCE INDEX (PRIMARY) */ SET ended = TRUE, signal_value = ?
            WHERE job_id = ? AND kind = ? AND name = ? AND NOT ended
            """;

    /** A handler whose code has changed may have left another wait open. The one that set the due time is nearest to it. */
    private static final String CURRENT = """
            SELECT w.kind, w.name, w.ends_at FROM queuety_states s JOIN queuety_waits w ON w.job_id = s.id
            WHERE s.id = ? AND s.suspended AND s.lease_id IS NULL AND s.run_at > {now} AND NOT w.ended
            ORDER BY ABS(w.ends_at - s.run_at) LIMIT 1
            """;

    private static final String WAITS_FOR_TIME = """
            s.lease_id IS NULL AND s.finished_at IS NULL AND s.run_at > {now} AND NOT (s.suspended AND (
                SELECT w.job_id FROM queuety_waits w WHERE w.job_id = s.id AND w.kind = 'SLEEP' AND NOT w.ended LIMIT 1) IS NULL)
            """;

    /** Locks in the order of the ids, as whoever ends several claims does. */
    private static final String LOCK = """
            SELECT id FROM queuety_states /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) ORDER BY id FOR UPDATE
            """;

    private static final String STILL_WAITING =
            "SELECT id FROM queuety_states s /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND " + WAITS_FOR_TIME;

    private static final String END_SLEEPS = """
            UPDATE queuety_waits /*! FORCE INDEX (PRIMARY) */ SET ended = TRUE WHERE job_id IN (?) AND kind = 'SLEEP' AND NOT ended
            """;

    private static final String MAKE_DUE =
            "UPDATE queuety_states /*! FORCE INDEX (PRIMARY) */ SET run_at = {now} WHERE id IN (?)";

    private final Database database;

    JdbcJobWaits(Database database) {
        this.database = database;
    }

    @Override
    public void begin(WaitId wait, long length) {
        if (database.dialect() == Dialect.POSTGRESQL && wait.kind() == JobWait.Kind.SIGNAL) {
            database.run(session -> session.update(
                    PostgresSignals.BEGIN_WAIT, wait.job(), wait.name(), length, PostgresSignals.lockOf(wait.name())));
            return;
        }
        database.run(session -> session.insertUnlessPresent(
                database.dialect(), BEGIN, "job_id", wait.job(), wait.kind().name(), wait.name(), length));
    }

    @Override
    public Optional<Standing> read(WaitId wait) {
        RowMapper<Standing> standing =
                (row, index) -> new Standing(row.getBoolean(1), row.getLong(2), row.getString(3));
        return database
                .pinned(session ->
                        session.query(READ, standing, wait.job(), wait.kind().name(), wait.name()))
                .stream()
                .findFirst();
    }

    @Override
    public boolean end(WaitId wait, @Nullable String value) {
        return database.pinned(session ->
                        session.update(END, value, wait.job(), wait.kind().name(), wait.name()))
                == 1;
    }

    @Override
    public Optional<JobWait> current(long job) {
        RowMapper<JobWait> wait = (row, index) ->
                new JobWait(JobWait.Kind.valueOf(row.getString(1)), row.getString(2), Micros.instant(row.getLong(3)));
        return database.joining(false, session -> session.query(CURRENT, wait, job)).stream()
                .findFirst();
    }

    @Override
    public long runNow(JobQuery query) {
        return new JdbcJobTable(database)
                .eachBatch(
                        query,
                        "s.status = 'PENDING' AND " + WAITS_FOR_TIME,
                        found -> database.transaction(session -> {
                            List<Long> waiting = session.longs(STILL_WAITING, session.longs(LOCK, found));
                            if (waiting.isEmpty()) {
                                return 0;
                            }
                            session.update(END_SLEEPS, waiting);
                            return session.update(MAKE_DUE, waiting);
                        }));
    }
}
