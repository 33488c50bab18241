package io.queuety.internal.jdbc;

import io.queuety.internal.store.Chains;
import io.queuety.internal.store.Dispatches;
import io.queuety.internal.store.NewJob;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

class JdbcDispatches implements Dispatches {

    static final String INSERT = """
            INSERT INTO queuety_jobs (lane, handler, queue, priority, job_key, cost, limit_max, limit_window,
                                      max_attempts, tag, is_unique, trace, payload, guarded_handler, limit_names, costs,
                                      batch_id, attributes, expire_after, debounce, line, run_at, created_at)
            """;

    static final String ROW = "(?, COALESCE(?, {now} + ?), {now})";

    private static final int ROWS_A_STATEMENT = 1_000;
    private static final int CHARS_A_STATEMENT = 1 << 20;

    final Database database;

    JdbcDispatches(Database database) {
        this.database = database;
    }

    @Override
    public List<Stored> store(List<NewJob> jobs) {
        if (jobs.stream().allMatch(job -> job.uniqueId() == null && job.after().isEmpty())) {
            return created(database.dispatching(jobs.size() > 1, session -> insertAll(session, jobs)));
        }
        boolean joins = database.callerHasTransaction();
        return database.dispatching(
                true, session -> store(session, joins, jobs, Prerequisites.read(database, session, joins, jobs)));
    }

    /** Takes a session in a transaction, and whether that is the caller's. */
    List<Stored> store(Session session, boolean joins, List<NewJob> jobs, Prerequisites prerequisites)
            throws SQLException {
        UniqueDispatch.Inserter inserter = fresh -> {
            List<Long> ids = insertAll(
                    session, fresh.stream().map(prerequisites::blockedIfNeeded).toList());
            prerequisites.link(session, fresh, ids);
            return ids;
        };
        if (jobs.stream().allMatch(job -> job.uniqueId() == null)) {
            return created(inserter.insert(jobs));
        }
        boolean snapshot =
                joins && session.connection().getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
        List<Stored> stored =
                new UniqueDispatch(new UniqueIdLocks(session, database, joins, snapshot)).store(jobs, inserter);
        JdbcDebounces.propose(session, jobs, stored);
        return stored;
    }

    @Override
    public boolean joinsTransaction() {
        return database.callerHasTransaction();
    }

    @Override
    public void afterCommit(Runnable action) {
        if (database.callerHasTransaction()) {
            database.caller().afterCommit(action);
        } else {
            action.run();
        }
    }

    private static List<Stored> created(List<Long> ids) {
        return ids.stream().map(id -> new Stored(id, true)).toList();
    }

    List<Long> insertAll(Session session, List<NewJob> jobs) throws SQLException {
        List<Long> ids = new ArrayList<>(jobs.size());
        while (ids.size() < jobs.size()) {
            int end = ids.size();
            for (int chars = 0;
                    end < jobs.size() && end - ids.size() < ROWS_A_STATEMENT && chars < CHARS_A_STATEMENT;
                    end++) {
                chars += jobs.get(end).textLength();
            }
            ids.addAll(insert(session, jobs.subList(ids.size(), end)));
        }
        return ids;
    }

    /** Inserts a chunk of jobs, and returns their ids in order. */
    List<Long> insert(Session session, List<NewJob> jobs) throws SQLException {
        return session.insertForIds(
                INSERT + "VALUES " + ROW, jobs.stream().map(JdbcDispatches::row).toList());
    }

    /** Returns the arguments of {@link #ROW}. */
    static Object[] row(NewJob job) {
        return new Object[] {columns(job), job.runAt(), job.delay()};
    }

    /** Returns the values of {@link #INSERT}, up to the times. */
    static List<@Nullable Object> columns(NewJob job) {
        return Arrays.asList(
                lane(job),
                visibleHandler(job),
                job.queue(),
                Rows.stored(job.priority()),
                job.key(),
                job.cost().plain(),
                Rows.max(job.limit()),
                Rows.window(job.limit()),
                job.maxAttempts(),
                job.tag(),
                job.uniqueWhileWaiting(),
                job.trace(),
                job.payload(),
                guardedHandler(job),
                Rows.stored(job.limits()),
                Rows.units(job.cost()),
                batch(job),
                job.attributes(),
                expireAfter(job),
                debounce(job),
                line(job));
    }

    static @Nullable Long expireAfter(NewJob job) {
        return job.timing().expireAfter() == 0 ? null : job.timing().expireAfter();
    }

    static @Nullable Long debounce(NewJob job) {
        return job.debounced() ? job.timing().debounce() : null;
    }

    static @Nullable Long line(NewJob job) {
        return job.timing().ordered() ? Hashes.line(job.handler(), job.key()) : null;
    }

    static long lane(NewJob job) {
        return job.blocked() ? Chains.BLOCKED_LANE : Hashes.lane(job);
    }

    static @Nullable Long batch(NewJob job) {
        return job.batch() == 0 ? null : job.batch();
    }

    /** Returns the handler as workers of the release before see it. None of them has one without a name. */
    static String visibleHandler(NewJob job) {
        return job.guarded() ? "" : job.handler();
    }

    static @Nullable String guardedHandler(NewJob job) {
        return job.guarded() ? job.handler() : null;
    }
}
