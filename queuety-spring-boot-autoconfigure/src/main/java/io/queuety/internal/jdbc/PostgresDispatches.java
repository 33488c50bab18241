package io.queuety.internal.jdbc;

import io.queuety.internal.store.NewJob;
import io.queuety.internal.store.Signals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

final class PostgresDispatches extends JdbcDispatches {

    private static final String INSERT_ONE = INSERT + """
            SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?::bigint, ?, ?::bigint, ?::bigint, ?::bigint,
                   COALESCE(?::bigint, now + ?), now
            FROM {now} AS clock (now)
            RETURNING id
            """;

    private static final String INSERT_AND_SIGNAL = INSERT_ONE + ", " + JdbcSignals.NOTIFY;

    private static final String INSERT_MANY = INSERT + """
            SELECT lane, handler, queue, priority, job_key, cost, limit_max, limit_window,
                   max_attempts, tag, is_unique, trace, payload, guarded_handler, limit_names, costs, batch_id,
                   attributes, expire_after, debounce, line, COALESCE(run_at, now + delay), now
            FROM {now} AS clock (now),
                 unnest(?::bigint[], ?::text[], ?::text[], ?::int[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[],
                        ?::int[], ?::text[], ?::boolean[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[],
                        ?::bigint[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[])
                     AS job (lane, handler, queue, priority, job_key, cost, limit_max, limit_window,
                         max_attempts, tag, is_unique, trace, payload, guarded_handler, limit_names, costs, batch_id,
                         attributes, expire_after, debounce, line, run_at, delay)
            RETURNING id
            """;

    private final AtomicLong nextSignal = new AtomicLong(System.nanoTime());

    PostgresDispatches(Database database) {
        super(database);
    }

    /** Commits that signal wait for each other, so only a lone job that commits by itself does. */
    @Override
    public List<Stored> store(List<NewJob> jobs) {
        NewJob job = jobs.get(0);
        if (jobs.size() > 1 || job.uniqueId() != null || !job.after().isEmpty() || !lone() || joinsTransaction()) {
            return super.store(jobs);
        }
        long id = database.call(session -> session.longs(INSERT_AND_SIGNAL, values(job)))
                .get(0);
        return List.of(new Stored(id, true, true));
    }

    @Override
    List<Long> insert(Session session, List<NewJob> jobs) throws SQLException {
        if (jobs.size() == 1) {
            return session.longs(INSERT_ONE, values(jobs.get(0)));
        }
        Columns<NewJob> of = new Columns<>(jobs);
        return session.longs(
                INSERT_MANY,
                of.longs(JdbcDispatches::lane),
                of.texts(JdbcDispatches::visibleHandler),
                of.texts(NewJob::queue),
                of.ints(job -> Rows.stored(job.priority())),
                of.texts(NewJob::key),
                of.longs(job -> job.cost().plain()),
                of.longs(job -> Rows.max(job.limit())),
                of.longs(job -> Rows.window(job.limit())),
                of.ints(NewJob::maxAttempts),
                of.texts(NewJob::tag),
                of.flags(NewJob::uniqueWhileWaiting),
                of.texts(NewJob::trace),
                of.texts(NewJob::payload),
                of.texts(JdbcDispatches::guardedHandler),
                of.texts(job -> Rows.stored(job.limits())),
                of.texts(job -> Rows.units(job.cost())),
                of.optionalLongs(JdbcDispatches::batch),
                of.texts(NewJob::attributes),
                of.optionalLongs(JdbcDispatches::expireAfter),
                of.optionalLongs(JdbcDispatches::debounce),
                of.optionalLongs(JdbcDispatches::line),
                of.optionalLongs(NewJob::runAt),
                of.longs(NewJob::delay));
    }

    private boolean lone() {
        long now = System.nanoTime();
        return now - nextSignal.getAndSet(now + Signals.SPACING.toNanos()) >= 0;
    }

    private static Object[] values(NewJob job) {
        List<@Nullable Object> values = new ArrayList<>(columns(job));
        Collections.addAll(values, job.runAt(), job.delay());
        return values.toArray();
    }
}
