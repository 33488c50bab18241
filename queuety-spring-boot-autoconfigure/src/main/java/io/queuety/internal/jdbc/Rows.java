package io.queuety.internal.jdbc;

import io.queuety.Limit;
import io.queuety.Priority;
import io.queuety.internal.limit.Bill;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.limit.Keys;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.Claim;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the columns that several statements share. */
final class Rows {

    private static final String CLAIM_HEAD = """
            s.id, s.claims, s.lease_id, s.claimed_at, s.prefetched,
            CASE WHEN s.aborted THEN TRUE WHEN j.batch_id > 0 THEN (SELECT cancelled FROM queuety_batches b WHERE b.id = j.batch_id) END,
            s.lane, s.handler, s.key_set, j.limit_names, COALESCE(j.queue, ''), j.priority, COALESCE(s.reported_cost, s.cost), s.costs,
            s.attempts, j.max_attempts, s.deferrals, s.crashes, s.retried,
            s.run_at, s.first_due_at, s.expire_after, s.is_unique, j.debounce, s.batch_id, s.callback, s.suspended,
            """;

    /**
     * The columns that {@link #claim} reads, from a state {@code s} and its job {@code j}. A large payload is left out, so
     * that a batch of claims stays small.
     */
    static final String CLAIM =
            CLAIM_HEAD + "j.trace, j.attributes, CASE WHEN OCTET_LENGTH(j.payload) <= 8192 THEN j.payload END\n";

    static final String CLAIM_WITHOUT_PAYLOAD = CLAIM_HEAD + "NULL, NULL, NULL\n";

    /** The states of some jobs, with those jobs. */
    static final String BY_ID = """
            FROM queuety_states s /*! FORCE INDEX (PRIMARY) */ LEFT JOIN queuety_jobs j ON j.id = s.id WHERE s.id IN (?)
            """;

    /** The columns of a state {@code s} that {@link #candidate} reads. */
    static final String CANDIDATE =
            "s.id, s.run_at, s.cost, s.is_unique, s.costs, s.first_due_at, s.expire_after, s.key_share";

    private static final List<Priority> PRIORITIES =
            List.of(Priority.LOW, Priority.NORMAL, Priority.HIGH, Priority.URGENT);

    private Rows() {}

    static Claim claim(ResultSet row, int index) throws SQLException {
        long runAt = row.getLong(20);
        return new Claim(
                row.getLong(1),
                new Claim.Hold(row.getInt(2), row.getLong(3), row.getLong(4), row.getBoolean(5), row.getBoolean(6)),
                row.getLong(7),
                new Demand(row.getString(8), Keys.parse(row.getString(9)), null, names(row.getString(10))),
                row.getString(11),
                priority(row.getInt(12)),
                cost(row.getLong(13), row.getString(14)),
                new Claim.Attempts(
                        row.getInt(15),
                        row.getInt(16),
                        row.getInt(17),
                        row.getInt(18),
                        row.getBoolean(19),
                        row.getBoolean(27)),
                new Claim.Due(runAt, expiry(row, 21, runAt), row.getBoolean(23), row.getLong(24) > 0),
                row.getLong(25),
                row.getBoolean(26),
                new Claim.Content(row.getString(28), row.getString(29), row.getString(30)),
                List.of(),
                null);
    }

    /** Reads a candidate from the first eight columns. */
    static Candidate candidate(ResultSet row, int index) throws SQLException {
        return new Candidate(
                row.getLong(1),
                row.getLong(2),
                cost(row.getLong(3), row.getString(5)),
                row.getBoolean(4),
                expiry(row, 6, row.getLong(2)),
                row.getInt(8));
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
        return units(cost.units());
    }

    /** Returns the columns runs, estimated and costs. */
    static List<@Nullable Object> line(Bill.@Nullable Line line) {
        return line == null
                ? Arrays.asList(null, false, null)
                : Arrays.asList(line.runs(), line.estimated(), units(line.units()));
    }

    static @Nullable String units(Map<String, Long> units) {
        return units.isEmpty()
                ? null
                : stored(units.entrySet().stream()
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
