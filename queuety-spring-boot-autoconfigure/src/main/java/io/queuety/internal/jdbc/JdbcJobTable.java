package io.queuety.internal.jdbc;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.JobTable;
import io.queuety.internal.store.Waits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

final class JdbcJobTable implements JobTable {

    private static final String JOBS = """
            SELECT id, {handler}, queue, status, priority, attempts, job_key, cost, tag, created_at, run_at, finished_at, error
            FROM queuety_jobs
            """;

    private static final String SEARCH = JOBS + "WHERE %s ORDER BY id DESC LIMIT %s OFFSET %s";

    private static final String UNFINISHED =
            "SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND finished_at IS NULL AND NOT permit";

    private static final String NOT_IN_CANCELLED_BATCH =
            "NOT EXISTS (SELECT 1 FROM queuety_batches b WHERE b.id = batch_id AND b.cancelled)";

    private static final String LOG = """
            SELECT job_id, handler, attempt, outcome, started_at, finished_at, cost, error
            FROM queuety_logs WHERE job_id = ? ORDER BY claim DESC LIMIT ?
            """;

    private static final String NEEDS =
            "SELECT {handler}, job_key, limit_max, limit_window, limit_names, cost, costs, lane, batch_id, first_due_at, expire_after, run_at FROM queuety_jobs WHERE id = ?";

    private static final String NEXT_BATCH = "SELECT id FROM queuety_jobs WHERE %s ORDER BY id LIMIT 1000";

    /** Passes over a job that is being claimed, so that neither waits for the other. */
    private static final String LOCK_BATCH = """
            SELECT id, status FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) FOR UPDATE SKIP LOCKED
            """;

    /** A first attempt with a later token tells its worker to look for jobs to revive, which a crash may have left. */
    private static final String RETRY = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = 'PENDING', attempts = 0, deferrals = 0, crashes = 0, aborted = FALSE,
                run_at = {now}, first_due_at = NULL, line = ABS(line), finished_at = NULL, error = NULL, claims = GREATEST(claims, 1),
                handler = CASE WHEN guarded_handler IS NULL THEN handler ELSE '' END
            WHERE id IN (?)
            """;

    private static final int TRIES = 10;

    private final Database database;

    JdbcJobTable(Database database) {
        this.database = database;
    }

    @Override
    public List<Job> search(JobQuery query, long offset, int most) {
        return database.joining(false, session -> {
            JobCondition filter = JobCondition.of(query, session);
            return inQueues(
                    session,
                    session.query(
                            SEARCH.formatted(filter.sql(), most, offset),
                            JdbcJobTable::job,
                            filter.args().toArray()));
        });
    }

    @Override
    public List<Job> withIds(Collection<Long> ids) {
        return database.call(session ->
                inQueues(session, session.query(JOBS + "WHERE id IN (?) AND NOT permit", JdbcJobTable::job, ids)));
    }

    @Override
    public List<Long> unfinished(Collection<Long> ids) {
        return database.pinned(session -> session.longs(UNFINISHED, ids));
    }

    @Override
    public long highestId() {
        return database.call(session -> session.longs("SELECT MAX(id) FROM queuety_jobs"))
                .get(0);
    }

    @Override
    public long count(JobQuery query) {
        return database.joining(false, session -> {
            JobCondition filter = JobCondition.of(query, session);
            return session.longs(
                            "SELECT COUNT(*) FROM queuety_jobs WHERE " + filter.sql(),
                            filter.args().toArray())
                    .get(0);
        });
    }

    @Override
    public Optional<String> payload(long id) {
        return database
                .joining(
                        false,
                        session -> session.query(
                                "SELECT payload FROM queuety_jobs WHERE id = ? AND NOT permit",
                                (row, index) -> row.getString(1),
                                id))
                .stream()
                .findFirst();
    }

    @Override
    public Optional<Needs> needs(long id) {
        return database.joining(false, session -> session.query(NEEDS, JdbcJobTable::needs, id)).stream()
                .findFirst();
    }

    @Override
    public List<LogEntry> log(long id, int most) {
        List<LogEntry> log = database.joining(false, session -> session.query(LOG, JdbcJobTable::logEntry, id, most));
        Collections.reverse(log);
        return log;
    }

    @Override
    public long retry(JobQuery query, Consumer<List<Long>> onRetried) {
        return eachBatch(query, retriable(query), found -> {
            List<Long> retried = database.transaction(session -> retry(session, found, retriedFrom(query)));
            onRetried.accept(retried);
            return retried.size();
        });
    }

    @Override
    public void findRetriable(JobQuery query, Consumer<List<Long>> onFound) {
        find(query, retriable(query), onFound);
    }

    @Override
    public void findCancellable(JobQuery query, Consumer<List<Long>> onFound) {
        find(query, condition(CANCELLABLE), onFound);
    }

    private void find(JobQuery query, String condition, Consumer<List<Long>> onFound) {
        eachBatch(query, condition, found -> {
            onFound.accept(found);
            return found.size();
        });
    }

    private static String retriable(JobQuery query) {
        return condition(retriedFrom(query)) + " AND " + NOT_IN_CANCELLED_BATCH;
    }

    /** Someone has decided against a cancelled job, so only a query for it or for its status brings it back. */
    private static Set<JobStatus> retriedFrom(JobQuery query) {
        boolean named = query.id().isPresent()
                || query.ids().isPresent()
                || query.status().isPresent();
        return named ? Set.of(JobStatus.FAILED, JobStatus.CANCELLED) : Set.of(JobStatus.FAILED);
    }

    private List<Long> retry(Session session, List<Long> found, Set<JobStatus> from) throws SQLException {
        List<Long> ids = session
                .query(
                        LOCK_BATCH,
                        (row, index) -> Map.entry(row.getLong(1), JobStatus.valueOf(row.getString(2))),
                        found)
                .stream()
                .filter(row -> from.contains(row.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        JdbcBatches.reopenFor(session, database.dialect(), ids);
        session.update(RETRY, ids);
        return ids;
    }

    /** A change passes over locked rows, and a claim may lock one for a moment without taking it, so it is tried again. */
    @Override
    public long inBatches(JobQuery query, Set<JobStatus> from, ToIntFunction<List<Long>> change) {
        String unchanged =
                "SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND " + condition(from);
        return eachBatch(query, condition(from), batch -> {
            int changed = 0;
            List<Long> left = batch;
            for (int tried = 0; tried < TRIES && !left.isEmpty(); tried++) {
                Waits.uninterrupted(Duration.ofMillis(5L * tried * tried));
                List<Long> asked = left;
                changed += change.applyAsInt(asked);
                left = changed == batch.size() ? List.of() : database.call(session -> session.longs(unchanged, asked));
            }
            return changed;
        });
    }

    private static String condition(Set<JobStatus> statuses) {
        return statuses.stream()
                .map(status -> "'" + status.name() + "'")
                .collect(Collectors.joining(", ", "status IN (", ") AND NOT (aborted AND worker_id IS NOT NULL)"));
    }

    /** Goes up by id, so that a retried job which fails again at once is not met twice. */
    private long eachBatch(JobQuery query, String condition, ToIntFunction<List<Long>> change) {
        JobCondition matching =
                database.call(session -> JobCondition.of(query, session).with(condition));
        JobCondition bounded = matching.with("id <= ?", highestId());
        long changed = 0;
        for (List<Long> batch = batchAfter(bounded, 0);
                !batch.isEmpty();
                batch = batchAfter(bounded, batch.get(batch.size() - 1))) {
            changed += change.applyAsInt(batch);
        }
        return changed;
    }

    private List<Long> batchAfter(JobCondition matching, long id) {
        JobCondition rest = matching.with("id > ?", id);
        return database.call(session ->
                session.longs(NEXT_BATCH.formatted(rest.sql()), rest.args().toArray()));
    }

    private static Job job(ResultSet row, int index) throws SQLException {
        return new Job(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                JobStatus.valueOf(row.getString(4)),
                Rows.priority(row.getInt(5)),
                row.getInt(6),
                Optional.of(row.getString(7)).filter(key -> !key.isEmpty()),
                row.getLong(8),
                Optional.ofNullable(row.getString(9)),
                Micros.instant(row.getLong(10)),
                Micros.instant(row.getLong(11)),
                Micros.known(Rows.orNever(row, 12)),
                Optional.ofNullable(row.getString(13)));
    }

    private static Needs needs(ResultSet row, int index) throws SQLException {
        return new Needs(
                new Demand(
                        row.getString(1),
                        row.getString(2),
                        Rows.limit(row.getLong(3), row.getLong(4)),
                        Rows.names(row.getString(5))),
                Rows.cost(row.getLong(6), row.getString(7)),
                row.getLong(8),
                row.getLong(9),
                Rows.expiry(row, 10, row.getLong(12)));
    }

    private static List<Job> inQueues(Session session, List<Job> jobs) throws SQLException {
        if (jobs.stream().noneMatch(job -> job.queue().isEmpty())) {
            return jobs;
        }
        Map<String, String> queues = JobCondition.handlersQueues(session);
        return jobs.stream()
                .map(job -> job.queue().isEmpty()
                        ? inQueue(job, queues.getOrDefault(job.handler(), Declaration.DEFAULT_QUEUE))
                        : job)
                .toList();
    }

    private static Job inQueue(Job job, String queue) {
        return new Job(
                job.id(),
                job.handler(),
                queue,
                job.status(),
                job.priority(),
                job.attempts(),
                job.key(),
                job.cost(),
                job.tag(),
                job.createdAt(),
                job.runAt(),
                job.finishedAt(),
                job.error());
    }

    private static LogEntry logEntry(ResultSet row, int index) throws SQLException {
        return new LogEntry(
                row.getLong(1),
                row.getString(2),
                row.getInt(3),
                Outcome.valueOf(row.getString(4)),
                Micros.instant(row.getLong(5)),
                Micros.instant(row.getLong(6)),
                row.getLong(7),
                Optional.ofNullable(row.getString(8)));
    }
}
