package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Gauge;
import io.queuety.internal.store.Claim;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;

final class PostgresClaims extends JdbcClaims {

    private static final String CLAIM = """
            UPDATE queuety_jobs j
            SET status = 'PROCESSING', worker_id = ?, claimed_at = ?, started_at = NULL, reported_cost = NULL,
                claims = claims + 1, attempts = attempts + 1, prefetched = j.lane = ANY (?::bigint[])
            """;

    private static final String CLAIM_NEXT = CLAIM + """
            WHERE j.id = ANY (ARRAY(
                SELECT next.id FROM unnest(?::bigint[], ?::int[]) AS wanted (lane, jobs), LATERAL (
                    SELECT id FROM queuety_jobs WHERE status = 'PENDING' AND lane = wanted.lane AND run_at <= ?
                    ORDER BY run_at, id LIMIT wanted.jobs FOR UPDATE SKIP LOCKED) next))
            RETURNING
            """ + Rows.CLAIM;

    /** Says "pending" without the status, which would tempt the planner to scan the index of pending jobs. */
    private static final String CLAIM_CHOSEN = CLAIM + """
            WHERE j.id = ANY (?::bigint[]) AND j.worker_id IS NULL AND j.finished_at IS NULL
            RETURNING
            """ + Rows.CLAIM;

    private static final String LOCK_LIMITS = """
            SELECT name, turn FROM queuety_limits WHERE name = ANY (?::text[]) ORDER BY name FOR UPDATE
            """;

    private static final String SAVE_PACES = """
            INSERT INTO queuety_keys (name, job_key, paced_at, paced_amount)
            SELECT * FROM unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[])
            ON CONFLICT (name, job_key) DO UPDATE SET paced_at = excluded.paced_at, paced_amount = excluded.paced_amount
            """;

    PostgresClaims(Database database) {
        super(database);
    }

    @Override
    public List<Claim> claimNext(Map<Long, Integer> jobsByLane, Claimant claimant) {
        Columns<Map.Entry<Long, Integer>> of = new Columns<>(List.copyOf(jobsByLane.entrySet()));
        return database.pinned(session -> session.query(
                CLAIM_NEXT,
                Rows::claim,
                claimant.lease(),
                claimant.now(),
                array(claimant.prefetchedLanes()),
                of.longs(Map.Entry::getKey),
                of.ints(Map.Entry::getValue),
                claimant.now()));
    }

    @Override
    List<Map.Entry<String, Long>> lock(Session session, SortedSet<String> names, boolean wait) throws SQLException {
        return session.query(
                LOCK_LIMITS + (wait ? "" : "SKIP LOCKED"), JdbcClaims::turn, (Object) names.toArray(String[]::new));
    }

    @Override
    List<Claim> claim(Session session, List<Long> ids, Claimant claimant) throws SQLException {
        return session.query(
                CLAIM_CHOSEN,
                Rows::claim,
                claimant.lease(),
                claimant.now(),
                array(claimant.prefetchedLanes()),
                array(ids));
    }

    @Override
    void savePaces(Session session, List<Gauge> gauges) throws SQLException {
        Columns<Gauge> of = new Columns<>(gauges);
        session.update(
                SAVE_PACES,
                of.texts(gauge -> gauge.quota().name()),
                of.texts(JdbcClaims::paceKey),
                of.longs(gauge -> gauge.pace().at()),
                of.longs(gauge -> gauge.pace().amount()));
    }

    private static long[] array(Collection<Long> values) {
        return values.stream().mapToLong(Long::longValue).toArray();
    }
}
