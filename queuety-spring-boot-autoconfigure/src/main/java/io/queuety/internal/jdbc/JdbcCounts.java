package io.queuety.internal.jdbc;

import io.queuety.internal.limit.ClaimId;
import io.queuety.internal.limit.RunningClaims;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Counts;
import io.queuety.internal.store.Counts.Moment;
import io.queuety.internal.store.Counts.Span;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

class JdbcCounts implements Counts {

    private static final String RUNNING = """
            SELECT -1, COUNT(*), SUM(cost), handler, job_key, started_at, MIN(claimed_at), listed, MIN(claims)
            FROM (SELECT COALESCE(reported_cost, cost) AS cost, handler, job_key, started_at, claimed_at, claims,
                         CASE WHEN claimed_at <= ? THEN id END AS listed
                  FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_finished) */
                  WHERE status = 'PROCESSING' AND finished_at IS NULL AND claimed_at > ? AND handler IN (?)
                    AND (? OR claimed_at <= ? OR job_key IN (?))
                  UNION ALL
                  SELECT COALESCE(reported_cost, cost), handler, job_key, started_at, claimed_at, claims, id
                  FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */
                  WHERE id IN (?) AND worker_id IS NOT NULL AND claimed_at <= ?) running
            GROUP BY handler, job_key, started_at, listed
            """;

    static final String ROWS_OF = """
            SELECT job_id, claim, under_way_at, finished_at, cost, outcome IN ('FAILED', 'DEFERRED') FROM queuety_logs
            """;

    private static final String TOTAL =
            "UNION ALL SELECT %s, COUNT(*), SUM(cost), NULL, NULL, NULL, NULL, NULL, NULL %s\n";

    private static final String FIRST_ROWS = "FROM (SELECT cost %s LIMIT %s) runs";
    private static final String MOMENTS = "SELECT %1$s, COUNT(*), SUM(cost) %2$s GROUP BY %1$s ORDER BY %1$s LIMIT ?";

    final Database database;

    JdbcCounts(Database database) {
        this.database = database;
    }

    @Override
    public Reading read(RunningSearch running, List<Span> spans, long mostRows) {
        StringBuilder sql = new StringBuilder(RUNNING);
        List<Object> args = new ArrayList<>(List.of(
                running.listedUntil(),
                running.claimedAfter(),
                running.handlers(),
                running.keys().isEmpty(),
                running.listedUntil(),
                running.keys(),
                running.olderJobs(),
                running.claimedAfter()));
        for (int i = 0; i < spans.size(); i++) {
            String rows = clauses(spans.get(i), args);
            // To stop early takes a temporary table, which is not worth it for each of many keys.
            boolean stops = mostRows < Long.MAX_VALUE && spans.get(i).key() == null;
            sql.append(TOTAL.formatted(i, stops ? FIRST_ROWS.formatted(rows, mostRows) : rows));
        }
        return reading(
                spans.size(),
                database.call(session -> session.query(sql.toString(), JdbcCounts::readingRow, args.toArray())));
    }

    @Override
    public int widestReading() {
        return 120;
    }

    @Override
    public List<List<Moment>> moments(List<Span> spans, int most) {
        return database.call(session -> {
            List<List<Moment>> moments = new ArrayList<>();
            for (Span span : spans) {
                List<Object> args = new ArrayList<>();
                String sql = MOMENTS.formatted(instant(span), clauses(span, args));
                args.add(most);
                moments.add(session.query(sql, JdbcCounts::moment, args.toArray()));
            }
            return moments;
        });
    }

    @Override
    public List<LogRow> rowsOf(Collection<Long> jobs) {
        return database.call(session -> session.query(ROWS_OF + "WHERE job_id IN (?)", JdbcCounts::logRow, jobs));
    }

    static LogRow logRow(ResultSet row, int index) throws SQLException {
        return new LogRow(
                new ClaimId(row.getLong(1), row.getInt(2)),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getBoolean(6));
    }

    /** One row of a reading: a span's total, or else running claims. */
    record ReadingRow(int span, Total total, @Nullable RunningClaims running) {}

    static ReadingRow readingRow(ResultSet row, int index) throws SQLException {
        Total total = Rows.total(row, 2);
        int span = row.getInt(1);
        return new ReadingRow(
                span,
                total,
                span >= 0
                        ? null
                        : new RunningClaims(
                                row.getString(4),
                                row.getString(5),
                                Rows.orNever(row, 6),
                                row.getLong(7),
                                total,
                                row.getLong(8) == 0 ? null : new ClaimId(row.getLong(8), row.getInt(9))));
    }

    static Reading reading(int spans, List<ReadingRow> rows) {
        List<RunningClaims> running = new ArrayList<>();
        List<Total> totals = new ArrayList<>(Collections.nCopies(spans, Total.ZERO));
        for (ReadingRow row : rows) {
            if (row.running() != null) {
                running.add(row.running());
            } else {
                totals.set(row.span(), row.total());
            }
        }
        return new Reading(running, totals);
    }

    static Moment moment(ResultSet row, int index) throws SQLException {
        return new Moment(row.getLong(1), Rows.total(row, 2));
    }

    static @Nullable Long keyHash(Span span) {
        return span.key() == null ? null : Hashes.key(span.handler(), span.key());
    }

    static String instant(Span span) {
        return span.fromStart() ? "under_way_at" : "finished_at";
    }

    /** Returns the clauses that select a span's rows, and adds their arguments. */
    static String clauses(Span span, List<Object> args) {
        Long keyHash = keyHash(span);
        Collections.addAll(
                args,
                keyHash == null ? span.handler() : keyHash,
                span.range().after(),
                span.range().until());
        if (span.key() != null) {
            args.add(span.key());
        }
        return "FROM queuety_logs /*! FORCE INDEX (queuety_logs_" + (keyHash == null ? "" : "key_")
                + (span.fromStart() ? "under_way" : "finished") + ") */"
                + " WHERE " + (keyHash == null ? "handler" : "key_hash") + " = ? AND " + instant(span) + " > ? AND "
                + instant(span) + " <= ?"
                + (span.key() == null ? "" : " AND job_key = ?")
                + (span.countFailures() ? "" : " AND outcome NOT IN ('FAILED', 'DEFERRED')");
    }
}
