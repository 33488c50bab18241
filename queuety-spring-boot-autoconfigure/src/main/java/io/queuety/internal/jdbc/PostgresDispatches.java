package io.queuety.internal.jdbc;

import io.queuety.internal.store.NewJob;
import java.sql.SQLException;
import java.util.List;

/** Inserts jobs and their states in one statement. */
final class PostgresDispatches extends JdbcDispatches {

    private static final String INSERT_ONE = "WITH job AS (" + INSERT_JOBS + """
                VALUES (?, {now}) RETURNING *)
            """ + INSERT_STATES + """
            SELECT id, ?, ?, ?::bigint, ?::bigint, ?, COALESCE(?::bigint, created_at + ?), handler, ?, cost, costs, is_unique,
                           expire_after, ?, ?
            FROM job
            RETURNING id
            """;

    private static final String INSERT_AND_NOTIFY = INSERT_ONE + ", " + JdbcNotifications.NOTIFY;

    /** The ids rise in the order of the arrays, which pairs each job with the rest of its state. */
    private static final String INSERT_MANY = "WITH job AS (" + INSERT_JOBS + """
                SELECT given.*, now
                FROM {now} AS clock (now),
                     unnest(?::text[], ?::text[], ?::int[], ?::text[], ?::bigint[], ?::text[], ?::bigint[], ?::bigint[], ?::text[],
                            ?::int[], ?::text[], ?::boolean[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::text[],
                            ?::text[], ?::text[], ?::text[]) AS given
                RETURNING id, created_at)
            """ + INSERT_STATES + """
            SELECT id, lane, blocked_by, order_key, batch_id, callback, COALESCE(run_at, (SELECT created_at FROM job LIMIT 1) + delay),
                   handler, job_key, cost, costs, is_unique, expire_after, key_set, key_share
                    FROM unnest(ARRAY(SELECT id FROM job), ?::bigint[], ?::text[], ?::bigint[], ?::bigint[], ?::boolean[], ?::bigint[],
                        ?::bigint[], ?::text[], ?::text[], ?::bigint[], ?::text[], ?::boolean[], ?::bigint[], ?::text[], ?::int[])
                         AS state (id, lane, blocked_by, order_key, batch_id, callback, run_at,
                           delay, handler, job_key, cost, costs, is_unique, expire_after, key_set, key_share)
                    RETURNING id
            """;

    private final LoneCommits commits = new LoneCommits();

    PostgresDispatches(Database database) {
        super(database);
    }

    /** A lone job that commits by itself notifies in that commit. */
    @Override
    public List<Stored> store(List<NewJob> jobs) {
        NewJob job = jobs.get(0);
        if (jobs.size() > 1
                || job.uniqueId() != null
                || !job.after().isEmpty()
                || !commits.nextIsLone()
                || joinsTransaction()) {
            return super.store(jobs);
        }
        return List.of(new Stored(
                database.call(session -> insertOne(session, INSERT_AND_NOTIFY, job))
                        .get(0),
                true,
                true));
    }

    @Override
    List<Long> insert(Session session, List<NewJob> jobs) throws SQLException {
        if (jobs.size() == 1) {
            return insertOne(session, INSERT_ONE, jobs.get(0));
        }
        Columns<NewJob> of = new Columns<>(jobs);
        String[] handlers = of.texts(NewJob::handler);

        long[] cost = of.longs(job -> job.cost().plain());
        String[] costs = of.texts(job -> Rows.units(job.cost()));
        Boolean[] unique = of.flags(NewJob::uniqueWhileWaiting);
        Long[] expireAfter = of.optionalLongs(JdbcDispatches::expireAfter);
        return session.longs(
                INSERT_MANY,
                handlers,
                of.texts(NewJob::queue),
                of.ints(job -> Rows.stored(job.priority())),
                of.texts(job -> job.keys().plain()),
                cost,
                costs,
                of.longs(job -> Rows.max(job.limit())),
                of.longs(job -> Rows.window(job.limit())),
                of.texts(job -> Rows.stored(job.limits())),
                of.ints(NewJob::maxAttempts),
                of.texts(NewJob::tag),
                unique,
                expireAfter,
                of.optionalLongs(JdbcDispatches::debounce),
                of.optionalLongs(job -> job.callback() ? null : batch(job)),
                of.optionalLongs(job -> job.callback() ? batch(job) : null),
                of.texts(NewJob::trace),
                of.texts(NewJob::attributes),
                of.texts(NewJob::payload),
                of.texts(JdbcDispatches::encryptedBy),
                of.longs(Hashes::lane),
                of.texts(JdbcDispatches::blockedBy),
                of.optionalLongs(JdbcDispatches::orderKey),
                of.optionalLongs(JdbcDispatches::batch),
                of.flags(NewJob::callback),
                of.optionalLongs(NewJob::runAt),
                of.longs(NewJob::delay),
                handlers,
                of.texts(NewJob::key),
                cost,
                costs,
                unique,
                expireAfter,
                of.texts(job -> job.keys().text()),
                of.ints(NewJob::share));
    }

    private static List<Long> insertOne(Session session, String sql, NewJob job) throws SQLException {
        return session.longs(
                sql,
                columns(job),
                Hashes.lane(job),
                blockedBy(job),
                orderKey(job),
                batch(job),
                job.callback(),
                job.runAt(),
                job.delay(),
                job.key(),
                job.keys().text(),
                job.share());
    }
}
