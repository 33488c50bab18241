package io.queuety.internal.jdbc;

import io.queuety.Priority;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

class JdbcClaims implements Claims {

    private static final String LOCK_NEXT = """
            SELECT id FROM queuety_jobs due /*! FORCE INDEX (queuety_jobs_due) */
            WHERE status = 'PENDING' AND lane = ? AND run_at BETWEEN ? AND ? AND (run_at > ? OR (run_at = ? AND id >= ?))
            /*M! AND (SELECT j.id FROM queuety_jobs j FORCE INDEX (PRIMARY)
                WHERE j.id = due.id AND j.status = due.status AND j.lane = due.lane AND j.run_at = due.run_at
                FOR UPDATE SKIP LOCKED) IS NOT NULL */
            ORDER BY /*H2 status, lane, */ run_at, id LIMIT ? {index lock}
            """;

    private static final String LOCK_PENDING = """
            SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND worker_id IS NULL AND finished_at IS NULL FOR UPDATE SKIP LOCKED
            """;

    /** A job that has been through a crash may be handed back unstarted, so its attempt is not at stake yet. */
    private static final String CLAIM = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = 'PROCESSING', handler = {handler}, worker_id = ?, claimed_at = ?, started_at = NULL, reported_cost = NULL,
                claims = claims + 1, attempts = attempts + 1, prefetched = (crashes > 0 OR COALESCE(lane IN (?), FALSE))
            WHERE id IN (?)
            """;

    private static final String READ = "SELECT " + Rows.CLAIM + "FROM queuety_jobs j WHERE id IN (?)";

    private static final String INSERT_PERMIT = """
            INSERT INTO queuety_jobs (lane, handler, queue, priority, job_key, cost, payload, run_at, created_at,
                                      claimed_at, worker_id, status, permit, claims, attempts)
            VALUES (0, ?, '', 0, ?, ?, '', ?, ?, ?, ?, 'PROCESSING', TRUE, 1, 1)
            """;

    final Database database;

    JdbcClaims(Database database) {
        this.database = database;
    }

    @Override
    public Taken claimNext(List<NextJobs> wanted, Claimant claimant) {
        return database.transaction(session -> {
            List<Long> ids = new ArrayList<>();
            for (NextJobs next : wanted) {
                Candidate from = next.lane().first();
                ids.addAll(session.longs(
                        LOCK_NEXT,
                        next.lane().lane().id(),
                        from.runAt(),
                        claimant.now(),
                        from.runAt(),
                        from.runAt(),
                        from.id(),
                        next.count()));
            }
            return new Taken(claimLocked(session, ids, claimant), claimant.now());
        });
    }

    @Override
    public List<Claim> claim(List<Long> ids, Claimant claimant) {
        return ids.isEmpty()
                ? List.of()
                : database.transaction(session -> claimLocked(session, session.longs(LOCK_PENDING, ids), claimant));
    }

    @Override
    public List<Claim> open(List<NewPermit> permits, Claimant claimant) {
        if (permits.isEmpty()) {
            return List.of();
        }
        long now = claimant.now();
        Iterator<Long> ids = database.transaction(session -> session.insertForIds(
                        INSERT_PERMIT,
                        permits.stream()
                                .map(permit -> new Object[] {
                                    permit.name(), permit.key(), permit.cost(), now, now, now, claimant.lease()
                                })
                                .toList()))
                .iterator();
        List<Claim> claims = new ArrayList<>();
        for (NewPermit permit : permits) {
            claims.add(new Claim(
                    ids.next(),
                    1,
                    claimant.lease(),
                    0,
                    permit.name(),
                    "",
                    Priority.LOW,
                    permit.key(),
                    Cost.of(permit.cost()),
                    List.of(),
                    1,
                    0,
                    0,
                    0,
                    now,
                    now,
                    false,
                    true,
                    false,
                    false,
                    Expiry.NONE,
                    0,
                    false,
                    null,
                    null,
                    "",
                    List.of()));
        }
        return claims;
    }

    private static List<Claim> claimLocked(Session session, List<Long> ids, Claimant claimant) throws SQLException {
        if (ids.isEmpty()) {
            return List.of();
        }
        session.update(CLAIM, claimant.lease(), claimant.now(), claimant.prefetchedLanes(), ids);
        return session.query(READ, Rows::claim, ids);
    }
}
