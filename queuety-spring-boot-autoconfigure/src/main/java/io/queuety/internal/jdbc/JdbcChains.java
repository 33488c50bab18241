package io.queuety.internal.jdbc;

import io.queuety.JobStatus;
import io.queuety.internal.store.Chains;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

final class JdbcChains implements Chains {

    /** A blocked job has never run, so only a prerequisite can have given it an error. */
    private static final String STATE = """
            CASE WHEN j.lane = -1 AND j.status = 'PENDING' THEN 0
                 WHEN j.lane = -1 AND j.status = 'CANCELLED' AND j.error IS NOT NULL THEN 1 ELSE 2 END
            """;

    private static final String DEPENDENTS = "SELECT l.before_id, l.job_id, " + STATE + """
            FROM queuety_links l /*! FORCE INDEX (PRIMARY) */ LEFT JOIN queuety_jobs j ON j.id = l.job_id
            WHERE l.before_id IN (?) AND l.job_id > ? ORDER BY l.before_id, l.job_id LIMIT ?
            """;

    private static final String LINKS = """
            SELECT l.job_id, l.lane, l.before_id, CASE WHEN l.met THEN 'COMPLETED' ELSE p.status END, l.ordinal
            FROM queuety_links l /*! FORCE INDEX (queuety_links_job) */ LEFT JOIN queuety_jobs p ON p.id = l.before_id
            WHERE l.job_id IN (?)
            """;

    /** From the last, since jobs mostly complete in order. */
    private static final String STILL_WAITING = """
            SELECT id FROM queuety_jobs j /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND (
                SELECT l.before_id FROM queuety_links l /*! FORCE INDEX (queuety_links_job) */
                WHERE l.job_id = j.id AND (SELECT p.status FROM queuety_jobs p WHERE p.id = l.before_id) IN ('PENDING', 'PROCESSING')
                ORDER BY l.before_id DESC LIMIT 1) IS NOT NULL
            """;

    private static final String STATES =
            "SELECT j.id, " + STATE + "FROM queuety_jobs j /*! FORCE INDEX (PRIMARY) */ WHERE j.id IN (?)";

    /** It passes over the first token, as a retry does. */
    private static final String REVIVE = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = 'PENDING', handler = '', line = ABS(line), finished_at = NULL, error = NULL, claims = GREATEST(claims, 1)
            WHERE id IN (?)
            """;

    private static final String RELEASE = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */ SET lane = ?, run_at = GREATEST(run_at, {now}), first_due_at = NULL
            WHERE id IN (?)
            """;

    private static final List<State> STORED = List.of(State.BLOCKED, State.DROPPED, State.OTHER);

    private final Database database;

    JdbcChains(Database database) {
        this.database = database;
    }

    @Override
    public List<Dependent> dependents(Collection<Long> before, long above, int most) {
        return database.pinned(session -> session.query(
                DEPENDENTS,
                (row, index) -> new Dependent(row.getLong(1), row.getLong(2), STORED.get(row.getInt(3))),
                before,
                above,
                most));
    }

    @Override
    public List<Link> links(Collection<Long> jobs) {
        return database
                .pinned(session -> session.query(LINKS, (row, index) -> Map.entry(row.getInt(5), link(row)), jobs))
                .stream()
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    @Override
    public List<Long> stillWaiting(Collection<Long> jobs) {
        return database.pinned(session -> session.longs(STILL_WAITING, jobs));
    }

    @Override
    public Map<Long, State> states(Collection<Long> jobs) {
        return states(STATES, jobs);
    }

    @Override
    public Map<Long, State> lock(Collection<Long> jobs) {
        return states(STATES + " FOR UPDATE SKIP LOCKED", jobs);
    }

    @Override
    public void revive(List<Long> jobs) {
        database.run(session -> {
            JdbcBatches.reopenFor(session, database.dialect(), jobs);
            session.update(REVIVE, jobs);
        });
    }

    @Override
    public void release(long lane, List<Long> jobs) {
        database.run(session -> session.update(RELEASE, lane, jobs));
    }

    private Map<Long, State> states(String sql, Collection<Long> jobs) {
        return database
                .pinned(session ->
                        session.query(sql, (row, index) -> Map.entry(row.getLong(1), STORED.get(row.getInt(2))), jobs))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Link link(ResultSet row) throws SQLException {
        String status = row.getString(4);
        return new Link(
                row.getLong(1), row.getLong(2), row.getLong(3), status == null ? null : JobStatus.valueOf(status));
    }
}
