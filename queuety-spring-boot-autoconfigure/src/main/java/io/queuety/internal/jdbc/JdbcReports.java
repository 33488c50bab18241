package io.queuety.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Reports;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** The reports on every database. Each reads its rows once, and the database sums them. */
public final class JdbcReports implements Reports {

    /** Unlike the engine's statements, these may read most of a table, where sorting or compiling would cost the most. */
    private static final String PLAN_FOR_SUMS = """
            SELECT set_config('enable_seqscan', 'on', true), set_config('enable_bitmapscan', 'on', true),
                   set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
                   set_config('work_mem', '32MB', true), set_config('plan_cache_mode', 'force_custom_plan', true)""";

    // Not IN, for which PostgreSQL would not use its partial indexes.
    private static final String BACKLOGS = """
            SELECT {handler} AS named, queue, status, CASE WHEN run_at <= {at} AND lane >= 0 THEN 1 ELSE 0 END AS due,
                   COUNT(*), SUM(cost), MIN(run_at), limit_names
            FROM queuety_jobs
            WHERE (status = 'PENDING' OR status = 'PROCESSING' OR status = 'FAILED') AND NOT permit
            GROUP BY named, queue, status, due, limit_names
            """;

    private static final String DUE_COSTS = """
            SELECT {handler} AS named, limit_names, COUNT(*), SUM(cost), costs
            FROM queuety_jobs WHERE status = 'PENDING' AND run_at <= ? AND lane >= 0 AND NOT permit
            GROUP BY named, limit_names, costs LIMIT ?
            """;

    private static final String RECENT_RUNS = """
            SELECT handler, COUNT(*), MIN(started_at), SUM(finished_at - started_at)
            FROM queuety_logs WHERE handler IN (?) AND finished_at > ? GROUP BY handler
            """;

    /** Sums the places that are taken between the same two instants and freed between the same two. */
    private static final String PLACES = """
            SELECT GREATEST(taken_at - {before}, 0) {div} {step} AS taken, GREATEST(freed_at - {before}, 0) {div} {step} AS freed,
                   COUNT(*), SUM(amount)
            FROM (SELECT started_at AS taken_at, {amount} AS amount,
                         CASE WHEN {counts} THEN {leaves} ELSE LEAST(finished_at, {instant} + {window}) END AS freed_at
                  FROM queuety_logs WHERE {logged} AND {instant} > ?
                  UNION ALL
                  SELECT COALESCE(started_at, claimed_at), {runningAmount}, {runningUntil}
                  FROM queuety_jobs WHERE status = 'PROCESSING' AND {running}) places
            GROUP BY taken, freed
            """;

    private static final String BUSIEST_KEYS = """
            SELECT job_key, SUM(runs), SUM(amount) AS used, SUM(jobs) AS pending
            FROM (SELECT job_key, COUNT(*) AS runs, SUM({amount}) AS amount, 0 AS jobs
                  FROM queuety_logs WHERE handler IN (?) AND {instant} > ? AND {counts} GROUP BY job_key
                  UNION ALL
                  SELECT job_key, COUNT(*), SUM({runningAmount}), 0
                  FROM queuety_jobs WHERE status = 'PROCESSING' AND handler IN (?) AND {runningUntil} > ? GROUP BY job_key
                  UNION ALL
                  SELECT job_key, 0, 0, COUNT(*)
                  FROM queuety_jobs WHERE status = 'PENDING' AND ({handler} IN (?) OR limit_names IN (?))
                  GROUP BY job_key) parts
            GROUP BY job_key ORDER BY used DESC, pending DESC, job_key LIMIT ?
            """;

    /** Later than any instant, and far enough from the largest number to take part in sums. */
    private static final long STILL_HELD = Long.MAX_VALUE / 2;

    private final Database database;

    public JdbcReports(Database database) {
        this.database = database;
    }

    @Override
    public Map<Source, Backlog> backlogs(long now) {
        RowMapper<Map.Entry<Source, Backlog>> backlog = (row, index) -> {
            long jobs = row.getLong(5);
            return Map.entry(
                    new Source(row.getString(1), row.getString(2), Rows.names(row.getString(8))),
                    switch (row.getString(3)) {
                        case "PROCESSING" -> new Backlog(0, 0, 0, 0, jobs, 0);
                        case "FAILED" -> new Backlog(0, 0, 0, 0, 0, jobs);
                        default ->
                            row.getInt(4) == 1
                                    ? new Backlog(jobs, jobs, row.getDouble(6), now - row.getLong(7), 0, 0)
                                    : new Backlog(jobs, 0, 0, 0, 0, 0);
                    });
        };
        return sum(BACKLOGS.replace("{at}", Long.toString(now)), backlog).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Backlog::plus));
    }

    @Override
    public Optional<List<DueCosts>> dueCosts(long now, int most) {
        RowMapper<DueCosts> costs = (row, index) -> new DueCosts(
                row.getString(1),
                Rows.names(row.getString(2)),
                row.getLong(3),
                row.getDouble(4),
                Rows.cost(0, row.getString(5)).units());
        return Optional.of(sum(DUE_COSTS, costs, now, most + 1)).filter(groups -> groups.size() <= most);
    }

    @Override
    public Map<String, RecentRuns> recentRuns(Collection<String> handlers, long now, long span) {
        RowMapper<Map.Entry<String, RecentRuns>> runs = (row, index) -> {
            long count = row.getLong(2);
            double seconds = Math.max(1, (double) (now - row.getLong(3)) / Micros.SECOND);
            return Map.entry(
                    row.getString(1), new RecentRuns(count, count / seconds, row.getDouble(4) / count / Micros.SECOND));
        };
        return sum(RECENT_RUNS, runs, handlers, now - span).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public List<Long> useOverTime(Counting counting, @Nullable String key, long first, long step, int instants) {
        Collection<String> names = counting.names();
        boolean hashed = key != null && !key.isEmpty();
        String ofKey = key == null ? "" : " AND job_key = ?";
        List<Object> args = new ArrayList<>();
        if (key == null) {
            args.addAll(List.of(names, counting.after(first), names));
        } else {
            Collection<?> logged =
                    hashed ? names.stream().map(name -> Hashes.key(name, key)).toList() : names;
            args.addAll(List.of(logged, key, counting.after(first), names, key));
        }
        String sql = counted(PLACES.replace("{leaves}", leaves(counting, first, step, instants)), counting)
                .replace("{logged}", (hashed ? "key_hash IN (?)" : "handler IN (?)") + ofKey)
                .replace("{running}", "handler IN (?)" + ofKey)
                // Dividing from here gives the number of the first instant that is not earlier.
                .replace("{before}", "(" + (first - step + 1) + ")")
                .replace("{div}", database.dialect().innoDb() ? "DIV" : "/")
                .replace("{step}", Long.toString(step));
        RowMapper<Places> places = (row, index) ->
                new Places(row.getLong(1), row.getLong(2), Rows.total(row, 3).cost());
        long[] used = new long[instants];
        for (Places alike : sum(sql, places, args.toArray())) {
            for (long i = alike.taken(); i < Math.min(alike.freed(), instants); i++) {
                used[(int) i] += alike.amount();
            }
        }
        return Arrays.stream(used).boxed().toList();
    }

    @Override
    public List<KeyUse> busiestKeys(Counting counting, Takers takers, long now, int most) {
        // SQL has no empty list, and no job has this text.
        List<String> named = new ArrayList<>(List.of(""));
        takers.named().forEach(limits -> named.add(requireNonNull(Rows.stored(limits))));
        Collection<String> names = counting.names();
        return sum(
                counted(BUSIEST_KEYS, counting),
                (row, index) -> new KeyUse(row.getString(1), Rows.total(row, 2).cost(), row.getLong(4)),
                names,
                counting.after(now),
                names,
                now,
                takers.handlers(),
                named,
                most);
    }

    /** Returns when a run that counts leaves the limit. Of the resets, only the last before each instant matters. */
    private static String leaves(Counting counting, long first, long step, int instants) {
        LongUnaryOperator lastReset = counting.lastReset();
        if (lastReset == null) {
            return "{instant} + {window}";
        }
        return LongStream.range(0, instants)
                .map(i -> lastReset.applyAsLong(first + i * step))
                .distinct()
                .mapToObj(reset -> "WHEN finished_at < " + reset + " THEN " + reset)
                .collect(Collectors.joining(" ", "CASE ", " ELSE {held} END"));
    }

    /** Fills in how a limit counts. */
    private static String counted(String sql, Counting counting) {
        return sql.replace("{instant}", counting.fromStart() ? "under_way_at" : "finished_at")
                .replace("{counts}", counting.countFailures() ? "TRUE" : "outcome NOT IN ('FAILED', 'DEFERRED')")
                .replace("{amount}", counting.weighted() ? "cost" : "1")
                .replace("{runningAmount}", counting.weighted() ? "COALESCE(reported_cost, cost)" : "1")
                .replace("{runningUntil}", counting.fromStart() ? "COALESCE(started_at + {window}, {held})" : "{held}")
                .replace("{held}", Long.toString(STILL_HELD))
                .replace("{window}", Long.toString(counting.window()));
    }

    private <T> List<T> sum(String sql, RowMapper<T> mapper, Object... args) {
        if (database.dialect() != Dialect.POSTGRESQL) {
            return database.call(session -> session.query(sql, mapper, args));
        }
        return database.transaction(session -> {
            session.update(PLAN_FOR_SUMS);
            return session.query(sql, mapper, args);
        });
    }

    private record Places(long taken, long freed, long amount) {}
}
