package io.queuety.internal.jdbc;

import io.queuety.JobStatus;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Batches;
import io.queuety.internal.store.Dispatches;
import io.queuety.internal.store.NewJob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A batch is open while it has a row in {@code queuety_open_batches}. Whoever gives it a job shares that row's lock until
 * the commit, and finishing it takes the lock alone, so a batch never finishes past a job that it cannot see yet.
 */
class JdbcBatches implements Batches {

    private static final String INSERT = """
            INSERT INTO queuety_batches (name, on_success, on_failure, on_finish, created_at) VALUES (?, ?, ?, ?, {now})
            """;
    private static final String OPEN = "INSERT INTO queuety_open_batches (batch_id) VALUES (?)";
    private static final String IS_OPEN = "SELECT batch_id FROM queuety_open_batches WHERE batch_id = ?";
    private static final String ROWS = "SELECT id, name, created_at, cancelled, finished_at FROM queuety_batches ";

    private static final String NEXT_OPEN = """
            SELECT id, name, created_at, cancelled, finished_at FROM queuety_open_batches JOIN queuety_batches ON id = batch_id
            WHERE batch_id > ? ORDER BY batch_id LIMIT ?
            """;

    private static final String COUNTS = """
            SELECT status, COUNT(*) FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_batch) */ WHERE batch_id = ? GROUP BY status
            """;

    private static final String RESULTS = """
            SELECT result FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_batch) */
            WHERE batch_id = ? AND status = 'COMPLETED' AND result IS NOT NULL ORDER BY id LIMIT %s OFFSET %s
            """;

    /** From the end, where the jobs that still wait usually are. */
    private static final String LAST_WITH_STATUS = """
            SELECT id FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_batch) */
            WHERE batch_id = ? AND status IN (%s) AND id > ? AND id <= ? ORDER BY id DESC LIMIT 1
            """;

    private static final String CALLBACKS =
            "SELECT cancelled, on_success, on_failure, on_finish FROM queuety_batches WHERE id = ? FOR UPDATE";

    private static final String FINISH = """
            UPDATE queuety_batches
            SET finished_at = {now}, succeeded = ?, on_finish = NULL,
                on_success = CASE WHEN ? THEN NULL ELSE on_success END, on_failure = CASE WHEN ? THEN NULL ELSE on_failure END
            WHERE id = ?
            """;

    private static final String BATCHES_OF = """
            SELECT DISTINCT batch_id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND batch_id + 0 > 0
            """;

    private static final String UNNEEDED = """
            SELECT id FROM queuety_batches b
            WHERE finished_at <= ?
              AND (succeeded OR NOT EXISTS (SELECT 1 FROM queuety_jobs j WHERE j.batch_id = b.id AND j.status = 'FAILED'))
              AND NOT EXISTS (SELECT 1 FROM queuety_jobs j
                              WHERE j.batch_id = -b.id AND j.status IN ('PENDING', 'PROCESSING', 'FAILED'))
            LIMIT 1000
            """;

    private static final int MOST_REMEMBERED = 10_000;

    private record Callbacks(
            boolean cancelled,
            @Nullable String onSuccess,
            @Nullable String onFailure,
            @Nullable String onFinish) {}

    final Database database;
    private final JdbcDispatches dispatches;
    /** The job of each batch that was last seen unfinished. A search goes on from there, and so reads a batch only once. */
    private final Map<Long, Long> lastUnfinished = new ConcurrentHashMap<>();

    JdbcBatches(Database database, JdbcDispatches dispatches) {
        this.database = database;
        this.dispatches = dispatches;
    }

    @Override
    public Dispatched dispatch(NewBatch batch) {
        boolean joins = database.callerHasTransaction();
        return database.dispatching(true, session -> {
            Prerequisites prerequisites = Prerequisites.read(database, session, joins, batch.jobs());
            long id = session.insertForId(
                    INSERT,
                    batch.name(),
                    Json.of(batch.onSuccess()),
                    Json.of(batch.onFailure()),
                    Json.of(batch.onFinish()));
            List<Dispatches.Stored> jobs = dispatches.store(session, joins, inBatch(batch.jobs(), id), prerequisites);
            // The caller's transaction may yet add to it.
            if (!joins && jobs.stream().noneMatch(Dispatches.Stored::created)) {
                return new Dispatched(id, jobs, makeCallbacks(session, id, true));
            }
            session.update(OPEN, id);
            return new Dispatched(id, jobs, List.of());
        });
    }

    @Override
    public List<Dispatches.Stored> add(long id, List<NewJob> jobs) {
        boolean joins = database.callerHasTransaction();
        return database.dispatching(true, session -> {
            // What is already known to fail must not spoil a transaction whose snapshot still shows the batch open.
            Optional<BatchRow> committed =
                    joins && database.hasSidePool() ? database.call(other -> find(other, id)) : Optional.empty();
            BatchRow batch = (committed.isPresent() ? committed : find(session, id))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "There is no batch " + id + ". It never existed, or retention has removed it."));
            if (batch.cancelled() || batch.finishedAt() != Micros.NEVER || !holdOpen(session, database.dialect(), id)) {
                throw new IllegalStateException(
                        "The batch " + id + " has " + (batch.cancelled() ? "been cancelled" : "finished")
                                + ", so it takes no more jobs. Add jobs from one of its own, or in the transaction that dispatches it.");
            }
            return dispatches.store(
                    session, joins, inBatch(jobs, id), Prerequisites.read(database, session, joins, jobs));
        });
    }

    @Override
    public Optional<BatchRow> find(long id) {
        return database.joining(false, session -> find(session, id));
    }

    @Override
    public List<BatchRow> search(@Nullable String name, long offset, int most) {
        String page = "ORDER BY id DESC LIMIT " + most + " OFFSET " + offset;
        return database.joining(
                false,
                session -> name == null
                        ? session.query(ROWS + page, JdbcBatches::row)
                        : session.query(ROWS + "WHERE name = ? " + page, JdbcBatches::row, name));
    }

    @Override
    public Map<JobStatus, Long> counts(long id) {
        return database
                .joining(
                        false,
                        session -> session.query(
                                COUNTS,
                                (row, index) -> Map.entry(JobStatus.valueOf(row.getString(1)), row.getLong(2)),
                                id))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public List<String> results(long id, long offset, int most) {
        return database.joining(false, session -> session.texts(RESULTS.formatted(most, offset), id));
    }

    @Override
    public boolean hasUnfinishedJobs(long id) {
        return database.pinned(session -> hasUnfinishedJobs(session, id));
    }

    @Override
    public Optional<List<NewJob>> finish(long id) {
        return database.transaction(session -> {
            if (session.longs(IS_OPEN + " FOR UPDATE SKIP LOCKED", id).isEmpty()) {
                return session.longs(IS_OPEN, id).isEmpty() ? Optional.of(List.of()) : Optional.empty();
            }
            // After the lock: a job may have been added or retried since the caller looked.
            if (hasUnfinishedJobs(session, id)) {
                return Optional.of(List.of());
            }
            session.update("DELETE FROM queuety_open_batches WHERE batch_id = ?", id);
            return Optional.of(makeCallbacks(session, id, allCompleted(session, id)));
        });
    }

    @Override
    public void cancel(long id) {
        database.run(session ->
                session.update("UPDATE queuety_batches SET cancelled = TRUE WHERE id = ? AND NOT succeeded", id));
    }

    @Override
    public List<BatchRow> open(long after, int most) {
        return database.pinned(session -> session.query(NEXT_OPEN, JdbcBatches::row, after, most));
    }

    @Override
    public int deleteFinished(long until) {
        List<Long> ids = database.pinned(session -> session.longs(UNNEEDED, until));
        return ids.isEmpty()
                ? 0
                : database.transaction(session ->
                        session.update("DELETE FROM queuety_batches WHERE id IN (?) AND finished_at <= ?", ids, until));
    }

    /** Opens the batches of jobs that this transaction makes pending again, and keeps them open until it ends. */
    static void reopenFor(Session session, Dialect dialect, List<Long> jobs) throws SQLException {
        for (long id : new TreeSet<>(session.longs(BATCHES_OF, jobs))) {
            while (!holdOpen(session, dialect, id)) {
                session.insertUnlessPresent(dialect, OPEN, "batch_id", id);
                session.update("UPDATE queuety_batches SET finished_at = NULL WHERE id = ?", id);
            }
        }
    }

    boolean hasUnfinishedJobs(Session session, long id) throws SQLException {
        String sql = LAST_WITH_STATUS.formatted("'PENDING', 'PROCESSING'");
        long from = lastUnfinished.getOrDefault(id, Long.MAX_VALUE);
        List<Long> found = session.longs(sql, id, 0L, from);
        if (found.isEmpty() && from < Long.MAX_VALUE) {
            found = session.longs(sql, id, from, Long.MAX_VALUE);
        }
        if (lastUnfinished.size() > MOST_REMEMBERED) {
            lastUnfinished.clear();
        }
        Long last = found.isEmpty() ? null : found.get(0);
        return lastUnfinished.compute(id, (same, before) -> last) != null;
    }

    /** Takes a batch that has no unfinished job. */
    boolean allCompleted(Session session, long id) throws SQLException {
        return session.longs(LAST_WITH_STATUS.formatted("'FAILED', 'CANCELLED'"), id, 0L, Long.MAX_VALUE)
                .isEmpty();
    }

    /** Taking a callback out of the batch's row commits with its job, so it is made once. */
    private List<NewJob> makeCallbacks(Session session, long id, boolean allCompleted) throws SQLException {
        List<NewJob> made = new ArrayList<>();
        for (Callbacks stored : session.query(
                CALLBACKS,
                (row, index) -> new Callbacks(row.getBoolean(1), row.getString(2), row.getString(3), row.getString(4)),
                id)) {
            boolean success = allCompleted && !stored.cancelled();
            boolean failure = !allCompleted && !stored.cancelled();
            session.update(FINISH, success, success, failure, id);
            Stream.of(success ? stored.onSuccess() : failure ? stored.onFailure() : null, stored.onFinish())
                    .flatMap(Stream::ofNullable)
                    .forEach(json -> made.add(Json.job(json).inBatch(-id)));
        }
        dispatches.insertAll(session, made);
        return made;
    }

    private static boolean holdOpen(Session session, Dialect dialect, long id) throws SQLException {
        return !session.longs(IS_OPEN + dialect.sharedLock(), id).isEmpty();
    }

    private static List<NewJob> inBatch(List<NewJob> jobs, long id) {
        return jobs.stream().map(job -> job.inBatch(id)).toList();
    }

    private static Optional<BatchRow> find(Session session, long id) throws SQLException {
        return session.query(ROWS + "WHERE id = ?", JdbcBatches::row, id).stream()
                .findFirst();
    }

    private static BatchRow row(ResultSet row, int index) throws SQLException {
        return new BatchRow(row.getLong(1), row.getString(2), row.getLong(3), row.getBoolean(4), Rows.orNever(row, 5));
    }
}
