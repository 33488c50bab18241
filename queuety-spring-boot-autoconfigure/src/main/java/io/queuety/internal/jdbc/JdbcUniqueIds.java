package io.queuety.internal.jdbc;

import io.queuety.internal.store.UniqueIds;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

final class JdbcUniqueIds implements UniqueIds {

    private static final String OF_JOBS = """
            SELECT fingerprint, job_id FROM queuety_uniques /*! FORCE INDEX (queuety_uniques_job) */ WHERE job_id IN (?)
            """;

    private static final String LOCK_FREE = """
            SELECT fingerprint, job_id FROM queuety_uniques /*! FORCE INDEX (PRIMARY) */
            WHERE fingerprint IN (?) FOR UPDATE SKIP LOCKED
            """;

    /** A dispatch whose snapshot hides the row holds an advisory lock instead. It is tested after the row is locked. */
    private static final String LOCK_FREE_ON_POSTGRESQL = """
            WITH locked AS MATERIALIZED (
                SELECT fingerprint, job_id, (job_id %% 2147483647)::int AS advisory FROM queuety_uniques
                WHERE fingerprint IN (?) FOR UPDATE SKIP LOCKED)
            SELECT fingerprint, job_id FROM locked
            WHERE CASE WHEN pg_try_advisory_lock(%1$s, advisory) THEN pg_advisory_unlock(%1$s, advisory) END
            """.formatted(UniqueIdLocks.ADVISORY_CLASS);

    private static final String DELETE =
            "DELETE /*! u */ FROM queuety_uniques /*! u FORCE INDEX (PRIMARY) */ WHERE fingerprint IN (?)";

    private static final String UNBIND =
            "UPDATE queuety_uniques /*! FORCE INDEX (PRIMARY) */ SET job_id = 0 WHERE fingerprint IN (?)";

    private static final String UNBOUND = """
            SELECT fingerprint FROM queuety_uniques /*! FORCE INDEX (queuety_uniques_job) */ WHERE job_id = 0 LIMIT ?
            """;

    private record Owner(String fingerprint, long job) {}

    /** The ids that this transaction has locked, and the jobs whose id it could not lock. */
    record Locks(List<String> fingerprints, Set<Long> heldJobs) {}

    private final Database database;

    JdbcUniqueIds(Database database) {
        this.database = database;
    }

    @Override
    public Set<Long> held(Collection<Long> jobs) {
        return jobs.isEmpty()
                ? Set.of()
                : database.transaction(session -> lock(session, jobs).heldJobs());
    }

    @Override
    public Set<Long> release(Collection<Long> jobs) {
        return jobs.isEmpty()
                ? Set.of()
                : database.transaction(session -> {
                    Locks locks = lock(session, jobs);
                    if (!locks.fingerprints().isEmpty()) {
                        session.update(DELETE, locks.fingerprints());
                    }
                    return locks.heldJobs();
                });
    }

    /** Frees debounced ids. On InnoDB, those who wait for a row that is deleted may deadlock, so retention deletes it later. */
    void free(Session session, Locks locks) throws SQLException {
        if (!locks.fingerprints().isEmpty()) {
            session.update(database.dialect().innoDb() ? UNBIND : DELETE, locks.fingerprints());
        }
    }

    /** Deletes up to so many ids that have no job, past those that a dispatch holds. */
    void deleteUnbound(Session session, int most) throws SQLException {
        List<String> seen = session.texts(UNBOUND, most);
        List<String> free = seen.isEmpty()
                ? seen
                : session.query(LOCK_FREE, JdbcUniqueIds::owner, seen).stream()
                        .filter(owner -> owner.job() == UniqueIdLocks.UNBOUND)
                        .map(Owner::fingerprint)
                        .toList();
        if (!free.isEmpty()) {
            session.update(DELETE, free);
        }
    }

    Locks lock(Session session, Collection<Long> jobs) throws SQLException {
        List<Owner> owners = session.query(OF_JOBS, JdbcUniqueIds::owner, jobs);
        Set<Owner> locked = owners.isEmpty()
                ? Set.of()
                : Set.copyOf(session.query(
                        database.dialect() == Dialect.POSTGRESQL ? LOCK_FREE_ON_POSTGRESQL : LOCK_FREE,
                        JdbcUniqueIds::owner,
                        owners.stream().map(Owner::fingerprint).toList()));
        return new Locks(
                owners.stream().filter(locked::contains).map(Owner::fingerprint).toList(),
                owners.stream()
                        .filter(owner -> !locked.contains(owner))
                        .map(Owner::job)
                        .collect(Collectors.toSet()));
    }

    private static Owner owner(ResultSet row, int index) throws SQLException {
        return new Owner(row.getString(1), row.getLong(2));
    }
}
