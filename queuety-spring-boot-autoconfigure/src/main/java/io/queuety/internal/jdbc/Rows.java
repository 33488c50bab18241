package io.queuety.internal.jdbc;

import io.queuety.Limit;
import io.queuety.Priority;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Claim;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the columns that several statements share. */
final class Rows {

    private static final String CLAIM_HEAD = """
            j.id, j.claims, j.worker_id, j.lane, {handler}, j.queue, j.priority, j.job_key, COALESCE(j.reported_cost, j.cost),
            j.attempts, j.max_attempts, j.deferrals, j.crashes, j.run_at, j.claimed_at, j.prefetched, j.permit, j.is_unique,
            j.costs, j.limit_names, j.batch_id,
            CASE WHEN j.aborted THEN TRUE WHEN j.batch_id > 0 THEN (SELECT cancelled FROM queuety_batches b WHERE b.id = j.batch_id) END,
            j.debounce, j.first_due_at, j.expire_after,
            """;

    /** The columns that {@link #claim} reads. A large payload is left out, so that a batch of claims stays small. */
    static final String CLAIM =
            CLAIM_HEAD + "j.trace, j.attributes, CASE WHEN OCTET_LENGTH(j.payload) <= 8192 THEN j.payload END\n";

    static final String CLAIM_WITHOUT_PAYLOAD = CLAIM_HEAD + "NULL, NULL, NULL\n";

    /** The columns that {@link #candidate} reads. */
    static final String CANDIDATE = "id, run_at, cost, is_unique, costs, first_due_at, expire_after";

    private static final List<Priority> PRIORITIES =
            List.of(Priority.LOW, Priority.NORMAL, Priority.HIGH, Priority.URGENT);

    private Rows() {}

    static Claim claim(ResultSet row, int index) throws SQLException {
        return new Claim(
                row.getLong(1),
                row.getInt(2),
                row.getLong(3),
                row.getLong(4),
                row.getString(5),
                row.getString(6),
                priority(row.getInt(7)),
                row.getString(8),
                cost(row.getLong(9), row.getString(19)),
                names(row.getString(20)),
                row.getInt(10),
                row.getInt(11),
                row.getInt(12),
                row.getInt(13),
                row.getLong(14),
                row.getLong(15),
                row.getBoolean(16),
                row.getBoolean(17),
                row.getBoolean(18),
                row.getLong(23) > 0,
                expiry(row, 24, row.getLong(14)),
                row.getLong(21),
                row.getBoolean(22),
                row.getString(26),
                row.getString(27),
                row.getString(28),
                List.of());
    }

    /** Reads a candidate from the first seven columns. */
    static Candidate candidate(ResultSet row, int index) throws SQLException {
        return new Candidate(
                row.getLong(1),
                row.getLong(2),
                cost(row.getLong(3), row.getString(5)),
                row.getBoolean(4),
                expiry(row, 6, row.getLong(2)));
    }

    /** The first due time is stored only once the due time has moved. */
    static Expiry expiry(ResultSet row, int column, long runAt) throws SQLException {
        return new Expiry(Math.min(orNever(row, column), runAt), row.getLong(column + 1));
    }

    /** Reads a count and a summed cost from two columns. */
    static Total total(ResultSet row, int column) throws SQLException {
        // Far above any real sum, and low enough that adding a few cannot overflow.
        return new Total(row.getLong(column), row.getDouble(column + 1) > 1e17 ? (long) 1e17 : row.getLong(column + 1));
    }

    /** No name has a control character, so each is a line. */
    static @Nullable String stored(List<String> names) {
        return names.isEmpty() ? null : String.join("\n", names);
    }

    static List<String> names(@Nullable String stored) {
        return stored == null ? List.of() : stored.lines().toList();
    }

    /** Returns a line for each unit: its cost, a space and its name. */
    static @Nullable String units(Cost cost) {
        return cost.units().isEmpty()
                ? null
                : stored(cost.units().entrySet().stream()
                        .map(unit -> unit.getValue() + " " + unit.getKey())
                        .toList());
    }

    static Cost cost(long plain, @Nullable String units) {
        return units == null
                ? Cost.of(plain)
                : new Cost(
                        plain,
                        units.lines()
                                .map(line -> line.split(" ", 2))
                                .collect(Collectors.toMap(parts -> parts[1], parts -> Long.valueOf(parts[0]))));
    }

    static int stored(Priority priority) {
        return PRIORITIES.indexOf(priority);
    }

    static Priority priority(int stored) {
        return PRIORITIES.get(stored);
    }

    static @Nullable Limit limit(long max, long window) {
        return max == 0 ? null : Limit.of(max, Micros.duration(window));
    }

    static long max(@Nullable Limit limit) {
        return limit == null ? 0 : limit.max();
    }

    static long window(@Nullable Limit limit) {
        return limit == null ? 0 : Micros.of(limit.window());
    }

    static long orNever(ResultSet row, int column) throws SQLException {
        long value = row.getLong(column);
        return row.wasNull() ? Micros.NEVER : value;
    }

    /** Sorts rows that each name the input they belong to, from 0, into one list for each input. */
    static <T> List<List<T>> byInput(int inputs, List<Map.Entry<Integer, T>> rows) {
        List<List<T>> lists =
                Stream.<List<T>>generate(ArrayList::new).limit(inputs).toList();
        rows.forEach(row -> lists.get(row.getKey()).add(row.getValue()));
        return lists;
    }
}
