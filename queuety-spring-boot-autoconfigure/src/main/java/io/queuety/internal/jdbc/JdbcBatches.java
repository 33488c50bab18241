package io.queuety.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.queuety.JobStatus;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Batches;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Dispatches;
import io.queuety.internal.store.NewJob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/**
 * A batch is open while it has a row in {@code queuety_open_batches}. Whoever gives it a job shares that row's lock until
 * the commit, and finishing it takes the lock alone, so a batch never finishes past a job that it cannot see yet.
 */
final class JdbcBatches implements Batches {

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

    /** Its first row has all of the batch's jobs, and the others those that have not completed. */
    private static final String COUNTS = """
            SELECT NULL, COUNT(*) FROM queuety_jobs /*! FORCE INDEX (queuety_jobs_batch) */ WHERE batch_id = ?
            UNION ALL
            SELECT status, COUNT(*) FROM queuety_states /*! FORCE INDEX (queuety_states_batch) */
            WHERE batch_id = ? AND NOT callback GROUP BY status
            """;

    private static final String RESULTS = """
            SELECT r.result FROM queuety_jobs j /*! FORCE INDEX (queuety_jobs_batch) */ JOIN queuety_results r ON r.job_id = j.id
            WHERE j.batch_id = ? ORDER BY j.id LIMIT %s OFFSET %s
            """;

    /**
     * Finds a job or twin of a batch that has not ended or, if asked, not completed, or that is being deleted. It asks for the batch as a range, so that
     * only its index gives the order, and reads from the end, where the jobs that still wait usually are.
     */
    private static final String ANY_LEFT = """
            SELECT COALESCE(
                (SELECT id FROM queuety_states /*! FORCE INDEX (queuety_states_batch) */
                 WHERE batch_id BETWEEN ? AND ? AND NOT callback AND (? OR status IN ('PENDING', 'PROCESSING'))
                 ORDER BY batch_id DESC, id DESC LIMIT 1),
                (SELECT job_id FROM queuety_twins t /*! FORCE INDEX (queuety_twins_batch) */
                 WHERE batch_id = (SELECT b.id FROM queuety_batches b WHERE b.id = ? AND NOT b.cancelled)
                   AND (SELECT s.id FROM queuety_states s WHERE s.id = t.job_id AND (? OR s.finished_at IS NULL)) IS NOT NULL
                 LIMIT 1),
                (SELECT job_id FROM queuety_deletions /*! FORCE INDEX (queuety_deletions_batch) */ WHERE batch_id = ? LIMIT 1),
                0)
            """;

    private static final String ADD_TWINS = "INSERT INTO queuety_twins (batch_id, job_id) VALUES ";

    private static final String DELETE_TWINS = """
            DELETE /*! t */ FROM queuety_twins t /*! FORCE INDEX (queuety_twins_batch) */
            WHERE batch_id IN (?) AND (SELECT b.id FROM queuety_batches b WHERE b.id = t.batch_id) IS NULL
            """;

    private static final String REMEMBER =
            "INSERT INTO queuety_additions (job_id, bulk_run, fingerprint, added_id) VALUES ";

    private static final String ADDED_BY =
            "SELECT fingerprint, added_id FROM queuety_additions WHERE job_id = ? ORDER BY id";

    private static final String BULK_RUNS_OF = """
            SELECT DISTINCT bulk_run FROM queuety_logs /*! FORCE INDEX (PRIMARY) */ WHERE job_id IN (?) AND bulk_run IS NOT NULL
            """;

    private static final String ADDED_IN =
            "SELECT fingerprint, added_id FROM queuety_additions WHERE bulk_run IN (?) ORDER BY id";

    private static final String CALLBACKS =
            "SELECT cancelled, on_success, on_failure, on_finish, incomplete FROM queuety_batches WHERE id = ? FOR UPDATE";

    private static final String FINISH = """
            UPDATE queuety_batches
            SET finished_at = {now}, succeeded = ?, on_finish = NULL,
                on_success = CASE WHEN ? THEN NULL ELSE on_success END, on_failure = CASE WHEN ? THEN NULL ELSE on_failure END
            WHERE id = ?
            """;

    private static final String BATCHES_OF = """
            SELECT batch_id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND batch_id + 0 > 0
            UNION
            SELECT batch_id FROM queuety_twins t /*! FORCE INDEX (queuety_twins_job) */ JOIN queuety_batches b ON b.id = t.batch_id
            WHERE job_id IN (?) AND NOT cancelled
            """;

    private static final String UNNEEDED = """
            SELECT id FROM queuety_batches b
            WHERE finished_at <= ?
              AND NOT EXISTS (SELECT 1 FROM queuety_states s WHERE s.batch_id = b.id AND s.status <> 'CANCELLED')
              AND (SELECT t.id FROM queuety_twins t JOIN queuety_states s ON s.id = t.job_id
                   WHERE t.batch_id = b.id AND s.status <> 'CANCELLED' AND NOT b.cancelled LIMIT 1) IS NULL
            LIMIT 1000
            """;

    private static final String IS_EMPTY = """
            SELECT id FROM queuety_batches b WHERE id = ?
              AND (SELECT j.id FROM queuety_jobs j WHERE j.batch_id = b.id LIMIT 1) IS NULL
              AND (SELECT s.id FROM queuety_states s WHERE s.batch_id = b.id AND s.status <> 'CANCELLED' LIMIT 1) IS NULL
              AND (SELECT t.id FROM queuety_twins t WHERE t.batch_id = b.id LIMIT 1) IS NULL
            """;

    private record Callbacks(
            boolean cancelled,
            @Nullable String onSuccess,
            @Nullable String onFailure,
            @Nullable String onFinish,
            boolean incomplete) {}

    private final Database database;
    private final JdbcDispatches dispatches;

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
            List<Dispatches.Stored> jobs = store(session, joins, id, batch.jobs(), prerequisites);
            // The caller's transaction may yet add to it.
            if (!joins && jobs.isEmpty()) {
                return new Dispatched(id, jobs, makeCallbacks(session, id, true));
            }
            session.update(OPEN, id);
            return new Dispatched(id, jobs, List.of());
        });
    }

    @Override
    public List<Dispatches.Stored> add(long id, List<NewJob> jobs, @Nullable Adder adder) {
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
            List<Dispatches.Stored> stored =
                    store(session, joins, id, jobs, Prerequisites.read(database, session, joins, jobs));
            if (adder != null) {
                Claim run = adder.run();
                Long bulkRun =
                        run.bulk() == null ? null : run.admission().claim().token();
                session.insertMany(
                        REMEMBER,
                        IntStream.range(0, jobs.size())
                                .<List<?>>mapToObj(i -> Arrays.asList(
                                        run.id(),
                                        bulkRun,
                                        adder.fingerprints().get(i),
                                        stored.get(i).id()))
                                .toList());
            }
            return stored;
        });
    }

    @Override
    public List<Addition> addedBefore(Claim run) {
        RowMapper<Addition> addition = (row, index) -> new Addition(row.getString(1), row.getLong(2));
        List<Long> jobs = run.jobs().stream().map(Claim::id).toList();
        // A read in the caller's transaction could lock out other jobs' additions.
        return database.aside()
                .call(session -> run.bulk() == null
                        ? session.query(ADDED_BY, addition, run.id())
                        : session.query(ADDED_IN, addition, session.longs(BULK_RUNS_OF, jobs)));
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
        RowMapper<Map.Entry<JobStatus, Long>> count = (row, index) ->
                Map.entry(JobStatus.valueOf(requireNonNullElse(row.getString(1), "COMPLETED")), row.getLong(2));
        Map<JobStatus, Long> counts = new EnumMap<>(JobStatus.class);
        for (Map.Entry<JobStatus, Long> some :
                database.joining(false, session -> session.query(COUNTS, count, id, id))) {
            counts.merge(some.getKey(), some.getValue(), Long::sum);
            if (some.getKey() != JobStatus.COMPLETED) {
                counts.merge(JobStatus.COMPLETED, -some.getValue(), Long::sum);
            }
        }
        return counts;
    }

    @Override
    public List<String> results(long id, long offset, int most) {
        return database.joining(false, session -> session.texts(RESULTS.formatted(most, offset), id));
    }

    @Override
    public boolean hasUnfinishedJobs(long id) {
        return database.pinned(session -> anyLeft(session, id, false));
    }

    @Override
    public Optional<List<NewJob>> finish(long id) {
        return database.transaction(session -> {
            if (session.longs(IS_OPEN + " FOR UPDATE SKIP LOCKED", id).isEmpty()) {
                return session.longs(IS_OPEN, id).isEmpty() ? Optional.of(List.of()) : Optional.empty();
            }
            // After the lock: a job may have been added or retried since the caller looked.
            if (anyLeft(session, id, false)) {
                return Optional.of(List.of());
            }
            session.update("DELETE FROM queuety_open_batches WHERE batch_id = ?", id);
            return Optional.of(makeCallbacks(session, id, !anyLeft(session, id, true)));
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
                : database.transaction(session -> {
                    int deleted = session.update(
                            "DELETE FROM queuety_batches WHERE id IN (?) AND finished_at <= ?", ids, until);
                    session.update(DELETE_TWINS, ids);
                    return deleted;
                });
    }

    /** Opens the batches of jobs that this transaction makes pending again, and keeps them open until it ends. */
    static void reopenFor(Session session, Dialect dialect, List<Long> jobs) throws SQLException {
        for (long id : batchesOf(session, jobs)) {
            while (!holdOpen(session, dialect, id)) {
                session.insertUnlessPresent(dialect, OPEN, "batch_id", id);
                session.update("UPDATE queuety_batches SET finished_at = NULL WHERE id = ?", id);
            }
        }
    }

    /** Returns the batches that wait for some jobs, in the order in which to lock them. */
    static Set<Long> batchesOf(Session session, Collection<Long> jobs) throws SQLException {
        return new TreeSet<>(session.longs(BATCHES_OF, jobs, jobs));
    }

    /** Keeps the batches of jobs that will never complete from succeeding, once those jobs are gone. */
    static void markIncomplete(Session session, List<Long> jobs) throws SQLException {
        for (long id : batchesOf(session, jobs)) {
            session.update("UPDATE queuety_batches SET incomplete = TRUE WHERE id = ?", id);
        }
    }

    /** Deletes those of some batches that have no job left. Returns the ones that someone is adding to. */
    static Set<Long> deleteEmpty(Session session, Collection<Long> batches) throws SQLException {
        Set<Long> locked = new HashSet<>();
        for (long id : batches) {
            if (session.longs(IS_EMPTY, id).isEmpty()) {
                continue;
            }
            if (session.longs(IS_OPEN + " FOR UPDATE SKIP LOCKED", id).isEmpty()
                    && !session.longs(IS_OPEN, id).isEmpty()) {
                locked.add(id);
            } else if (!session.longs(IS_EMPTY, id).isEmpty()) {
                session.update("DELETE FROM queuety_open_batches WHERE batch_id = ?", id);
                session.update("DELETE FROM queuety_batches WHERE id = ?", id);
            }
        }
        return locked;
    }

    private static boolean anyLeft(Session session, long id, boolean evenEnded) throws SQLException {
        return session.longs(ANY_LEFT, id, id, evenEnded, id, evenEnded, id).get(0) > 0;
    }

    /** Taking a callback out of the batch's row commits with its job, so it is made once. */
    private List<NewJob> makeCallbacks(Session session, long id, boolean allCompleted) throws SQLException {
        List<NewJob> made = new ArrayList<>();
        for (Callbacks stored : session.query(
                CALLBACKS,
                (row, index) -> new Callbacks(
                        row.getBoolean(1), row.getString(2), row.getString(3), row.getString(4), row.getBoolean(5)),
                id)) {
            boolean success = allCompleted && !stored.incomplete() && !stored.cancelled();
            boolean failure = !success && !stored.cancelled();
            session.update(FINISH, success, success, failure, id);
            Stream.of(success ? stored.onSuccess() : failure ? stored.onFailure() : null, stored.onFinish())
                    .flatMap(Stream::ofNullable)
                    .forEach(json -> made.add(Json.job(json).asCallbackOf(id)));
        }
        dispatches.insertAll(session, made);
        return made;
    }

    private static boolean holdOpen(Session session, Dialect dialect, long id) throws SQLException {
        return !session.longs(IS_OPEN + dialect.sharedLock(), id).isEmpty();
    }

    private List<Dispatches.Stored> store(
            Session session, boolean joins, long id, List<NewJob> jobs, Prerequisites prerequisites)
            throws SQLException {
        List<Dispatches.Stored> stored = dispatches.store(
                session, joins, jobs.stream().map(job -> job.inBatch(id)).toList(), prerequisites);
        // A twin may be noted twice, since a unique key would make two who add it wait for each other.
        session.insertMany(
                ADD_TWINS,
                stored.stream()
                        .filter(job -> !job.created())
                        .<List<?>>map(twin -> List.of(id, twin.id()))
                        .distinct()
                        .toList());
        return stored;
    }

    private static Optional<BatchRow> find(Session session, long id) throws SQLException {
        return session.query(ROWS + "WHERE id = ?", JdbcBatches::row, id).stream()
                .findFirst();
    }

    private static BatchRow row(ResultSet row, int index) throws SQLException {
        return new BatchRow(row.getLong(1), row.getString(2), row.getLong(3), row.getBoolean(4), Rows.orNever(row, 5));
    }
}
