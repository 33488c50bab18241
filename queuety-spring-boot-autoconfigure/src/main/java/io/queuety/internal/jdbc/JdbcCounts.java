package io.queuety.internal.jdbc;

import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Counts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

class JdbcCounts implements Counts {

    private static final String RUNNING = """
            SELECT -1, COUNT(*), SUM(COALESCE(reported_cost, cost)), handler, job_key, started_at, MIN(claimed_at)
            FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_finished) */
            WHERE status = 'PROCESSING' AND handler IN (?) GROUP BY handler, job_key, started_at
            """;

    private static final String TOTAL = "UNION ALL SELECT %s, COUNT(*), SUM(cost), NULL, NULL, NULL, NULL %s\n";

    private static final String MOMENTS = "SELECT %1$s, COUNT(*), SUM(cost) %2$s GROUP BY %1$s ORDER BY %1$s LIMIT ?";

    final Database database;

    JdbcCounts(Database database) {
        this.database = database;
    }

    @Override
    public Reading read(Collection<String> handlers, List<Span> spans) {
        StringBuilder sql = new StringBuilder(RUNNING);
        List<Object> args = new ArrayList<>(List.of(handlers));
        for (int i = 0; i < spans.size(); i++) {
            sql.append(TOTAL.formatted(i, rowsOf(spans.get(i), args)));
        }
        return reading(
                spans.size(),
                database.call(session -> session.query(sql.toString(), JdbcCounts::line, args.toArray())));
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
                String sql = MOMENTS.formatted(instant(span), rowsOf(span, args));
                args.add(most);
                moments.add(session.query(sql, JdbcCounts::moment, args.toArray()));
            }
            return moments;
        });
    }

    /** One row of a reading: a span's total, or else running claims. */
    record Counted(int span, Total total, @Nullable Running running) {}

    static Counted line(ResultSet row, int index) throws SQLException {
        Total total = Rows.total(row, 2);
        int span = row.getInt(1);
        return new Counted(
                span,
                total,
                span >= 0
                        ? null
                        : new Running(row.getString(4), row.getString(5), Rows.orNever(row, 6), row.getLong(7), total));
    }

    static Reading reading(int spans, List<Counted> rows) {
        List<Running> running = new ArrayList<>();
        List<Total> totals = new ArrayList<>(Collections.nCopies(spans, Total.ZERO));
        for (Counted row : rows) {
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

    private static String instant(Span span) {
        return span.fromStart() ? "under_way_at" : "finished_at";
    }

    /** Returns the clauses that select a span's rows, and adds their arguments. */
    private static String rowsOf(Span span, List<Object> args) {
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
