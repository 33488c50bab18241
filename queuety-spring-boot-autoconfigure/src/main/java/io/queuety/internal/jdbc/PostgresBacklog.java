package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.store.Stamp;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

final class PostgresBacklog extends JdbcBacklog {

    /** Hops from each lane's first index entry to the next lane's. */
    private static final String POLL = """
            WITH RECURSIVE head AS (
                (SELECT id, run_at, cost, lane, handler, queue, priority, limit_max, limit_window, job_key
                 FROM queuety_jobs WHERE status = 'PENDING' ORDER BY lane, run_at, id LIMIT 1)
                UNION ALL
                SELECT next.* FROM head, LATERAL (
                    SELECT id, run_at, cost, lane, handler, queue, priority, limit_max, limit_window, job_key
                    FROM queuety_jobs WHERE status = 'PENDING' AND lane > head.lane
                    ORDER BY lane, run_at, id LIMIT 1) next)
            SELECT head.*, {now}, revision
            FROM (SELECT COALESCE(SUM(revision), 0) AS revision FROM queuety_limits) limits LEFT JOIN head ON true
            """;

    private static final String KEYS = """
            WITH RECURSIVE head AS (
                (SELECT id, run_at, cost, job_key, lane FROM queuety_jobs
                 WHERE status = 'PENDING' AND job_key <> '' AND lane = ? AND job_key > ?
                 ORDER BY job_key, run_at, id LIMIT 1)
                UNION ALL
                SELECT next.* FROM head, LATERAL (
                    SELECT id, run_at, cost, job_key, lane FROM queuety_jobs
                    WHERE status = 'PENDING' AND job_key <> '' AND lane = head.lane AND job_key > head.job_key
                    ORDER BY job_key, run_at, id LIMIT 1) next)
            SELECT * FROM head LIMIT ?
            """;

    /** Asks for a key as a range, so that only the index by key gives the order. */
    private static final String PEEK = """
            SELECT first.*, part.number - 1
            FROM unnest(?::bigint[], ?::text[]) WITH ORDINALITY AS part (lane, job_key, number), LATERAL (
                (SELECT id, run_at, cost FROM queuety_jobs
                 WHERE part.job_key = '' AND status = 'PENDING' AND lane = part.lane AND run_at <= ?
                 ORDER BY run_at, id LIMIT ?)
                UNION ALL
                (SELECT id, run_at, cost FROM queuety_jobs
                 WHERE part.job_key <> '' AND status = 'PENDING' AND job_key <> '' AND lane = part.lane
                   AND job_key BETWEEN part.job_key AND part.job_key
                 ORDER BY job_key, run_at, id LIMIT ?)) first
            WHERE first.run_at <= ?
            """;

    private record Polled(Stamp stamp, @Nullable LaneHead head) {}

    PostgresBacklog(Database database) {
        super(database);
    }

    @Override
    public Poll poll() {
        List<Polled> rows = database.pinned(session -> session.query(
                POLL,
                (row, index) -> new Polled(
                        new Stamp(row.getLong(11), row.getLong(12)),
                        row.getString(5) == null ? null : laneHead(row, index))));
        return new Poll(
                rows.get(0).stamp(),
                rows.stream().map(Polled::head).filter(Objects::nonNull).toList());
    }

    @Override
    public List<KeyHead> keys(long lane, String after, int most) {
        return database.pinned(session -> session.query(KEYS, JdbcBacklog::keyHead, lane, after, most));
    }

    @Override
    public List<List<Candidate>> peek(List<Part> parts, long now, int most) {
        Columns<Part> of = new Columns<>(parts);
        return Rows.byInput(
                parts.size(),
                database.pinned(session -> session.query(
                        PEEK,
                        (row, index) -> Map.entry(row.getInt(4), Rows.candidate(row, index)),
                        of.longs(Part::lane),
                        of.texts(Part::key),
                        now,
                        most,
                        most,
                        now)));
    }
}
