package io.queuety.internal.jdbc;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Ending.AttemptUse;
import io.queuety.internal.store.Endings;
import io.queuety.internal.store.RunRecord;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

class JdbcEndings implements Endings {

    private static final String LOCK_CLAIMED = """
            SELECT id, claims, worker_id, started_at, aborted, tag, cost, created_at FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) FOR UPDATE
            """;

    private static final String COMPLETE = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = 'COMPLETED', worker_id = NULL, finished_at = ?, error = NULL, line = -ABS(line) WHERE id IN (?)
            """;

    private static final String END = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = ?, worker_id = NULL, attempts = attempts - ?, crashes = crashes + ?, deferrals = deferrals + ?,
                first_due_at = COALESCE(first_due_at, run_at), run_at = COALESCE(?, run_at), finished_at = ?,
                error = COALESCE(?, error), line = ? * ABS(line),
                handler = CASE WHEN ? AND guarded_handler IS NOT NULL THEN '' ELSE {handler} END
            WHERE id IN (?)
            """;

    static final String LOG = """
            INSERT INTO queuety_logs (job_id, claim, attempt, handler, job_key, key_hash, outcome, cost, error,
                                      started_at, under_way_at, finished_at)
            """;

    private static final String REPORT = """
            UPDATE queuety_jobs
            SET started_at = COALESCE(started_at, GREATEST(claimed_at, {now} - ?)), reported_cost = ?, prefetched = FALSE
            WHERE id = ? AND claims = ? AND worker_id IS NOT NULL
            """;

    private static final String STAKE =
            "UPDATE queuety_jobs SET prefetched = ? WHERE id = ? AND claims = ? AND worker_id IS NOT NULL";

    private static final String CLAIMS_OF =
            "SELECT " + Rows.CLAIM + "FROM queuety_jobs j WHERE status = 'PROCESSING' AND worker_id = ?";

    private static final String ORPHANS = """
            SELECT id FROM queuety_jobs j
            WHERE status = 'PROCESSING' AND NOT EXISTS (SELECT 1 FROM queuety_workers w WHERE w.id = j.worker_id) LIMIT 500
            """;

    /** Skips a job whose frozen worker is in the middle of committing it. */
    private static final String LOCK_ORPHANS = "SELECT " + Rows.CLAIM + """
            FROM queuety_jobs j /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND worker_id IS NOT NULL FOR UPDATE SKIP LOCKED
            """;

    /** Names the statuses that it leaves out, since the others would tempt the planner to scan their indexes. */
    private static final String LOCK_WAITING = "SELECT " + Rows.CLAIM_WITHOUT_PAYLOAD + """
            FROM queuety_jobs j /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND status NOT IN ('PROCESSING', 'COMPLETED', 'CANCELLED') FOR UPDATE SKIP LOCKED
            """;

    private static final String LOCK_PENDING = "SELECT " + Rows.CLAIM_WITHOUT_PAYLOAD + """
            FROM queuety_jobs j /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND worker_id IS NULL AND finished_at IS NULL FOR UPDATE SKIP LOCKED
            """;

    private static final String LOCK_RUNNING = """
            SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND worker_id IS NOT NULL AND NOT aborted FOR UPDATE SKIP LOCKED
            """;

    private static final String MARK_ABORTED =
            "UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */ SET aborted = TRUE WHERE id IN (?)";

    private static final String ABORTED =
            "SELECT id FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (?) AND aborted";

    private record Holder(long id, int token, long lease) {}

    private record Held(
            long reportedStart, boolean aborted, @Nullable String tag, long cost, long createdAt) {}

    final Database database;

    JdbcEndings(Database database) {
        this.database = database;
    }

    @Override
    public List<Failed> end(List<Ending> endings) {
        List<Failed> failed = new ArrayList<>();
        database.transaction(session -> end(session, endings, failed));
        return failed;
    }

    @Override
    public boolean endJoining(Ending ending) {
        return database.concluding(session -> end(session, List.of(ending), new ArrayList<>())) == 1;
    }

    @Override
    public void report(List<Progress> progress) {
        database.transaction(session -> {
            for (Progress run : progress) {
                session.update(
                        REPORT,
                        age(run.underWay(), System.nanoTime()),
                        run.cost().plain(),
                        run.claim().id(),
                        run.claim().token());
            }
            return progress.size();
        });
    }

    @Override
    public boolean stakeAttempt(Claim claim, boolean staked) {
        return database.call(session -> session.update(STAKE, !staked, claim.id(), claim.token())) == 1;
    }

    @Override
    public List<Claim> claimsOf(long lease) {
        return database.call(session -> session.query(CLAIMS_OF, Rows::claim, lease));
    }

    @Override
    public List<Long> orphans() {
        return database.call(session -> session.longs(ORPHANS));
    }

    @Override
    public List<Claim> lockOrphans(List<Long> ids) {
        return database.transaction(session -> {
            List<Claim> claims = session.query(LOCK_ORPHANS, Rows::claim, ids);
            // Read after the locks: another process may have rescued a job, and a live worker claimed it.
            Set<Long> live = Set.copyOf(session.longs("SELECT id FROM queuety_workers"));
            return claims.stream()
                    .filter(claim -> !live.contains(claim.lease()))
                    .toList();
        });
    }

    @Override
    public List<Claim> lockWaiting(List<Long> ids) {
        return database.transaction(session -> session.query(LOCK_WAITING, Rows::claim, ids));
    }

    @Override
    public List<Claim> lockPending(List<Long> ids) {
        return database.transaction(session -> session.query(LOCK_PENDING, Rows::claim, ids));
    }

    @Override
    public List<Long> markAborted(List<Long> ids) {
        return database.transaction(session -> {
            List<Long> running = session.longs(LOCK_RUNNING, ids);
            if (!running.isEmpty()) {
                session.update(MARK_ABORTED, running);
            }
            return running;
        });
    }

    @Override
    public List<Long> aborted(List<Long> ids) {
        return database.pinned(session -> session.longs(ABORTED, ids));
    }

    /** Returns how long before {@code now} an instant of {@link System#nanoTime()} was, rounded to make it later. */
    static long age(long nanos, long now) {
        return Math.max(0, (now - nanos) / 1_000);
    }

    /** Returns how many of the claims were still held, and notes the jobs that have failed. */
    private static int end(Session session, List<Ending> endings, List<Failed> failed) throws SQLException {
        Map<Holder, Held> rows = new HashMap<>();
        session.query(
                        LOCK_CLAIMED,
                        (row, index) -> Map.entry(
                                new Holder(row.getLong(1), row.getInt(2), row.getLong(3)),
                                new Held(
                                        Rows.orNever(row, 4),
                                        row.getBoolean(5),
                                        row.getString(6),
                                        row.getLong(7),
                                        row.getLong(8))),
                        endings.stream().map(ending -> ending.claim().id()).toList())
                .forEach(row -> rows.put(row.getKey(), row.getValue()));
        // In this order, so that the time in between makes a run look later, never earlier.
        long nanos = System.nanoTime();
        long now = session.now();
        List<Ending> held = new ArrayList<>();
        List<List<?>> log = new ArrayList<>();
        for (Ending ending : endings) {
            Claim claim = ending.claim();
            Held row = rows.remove(new Holder(claim.id(), claim.token(), claim.lease()));
            if (row != null) {
                held.add(
                        row.aborted() && ending.status() != JobStatus.COMPLETED
                                ? ending.as(JobStatus.CANCELLED)
                                : ending);
                if (ending.status() == JobStatus.FAILED && !row.aborted()) {
                    failed.add(new Failed(ending, row.tag(), row.cost(), row.createdAt(), now));
                }
                if (ending.run() != null) {
                    log.add(logRow(
                            ending,
                            ending.run(),
                            row.reportedStart(),
                            instant -> Math.max(claim.claimedAt(), now - age(instant, nanos))));
                }
            }
        }
        update(session, held, now);
        session.insert(LOG + "VALUES ", log);
        return held.size();
    }

    /** Jobs that end alike share a statement. */
    private static void update(Session session, List<Ending> endings, long now) throws SQLException {
        List<Long> completed = new ArrayList<>();
        Map<List<?>, List<Long>> others = new HashMap<>();
        for (Ending ending : endings) {
            (ending.status() == JobStatus.COMPLETED
                            ? completed
                            : others.computeIfAbsent(changes(ending, now), alike -> new ArrayList<>()))
                    .add(ending.claim().id());
        }
        if (!completed.isEmpty()) {
            session.update(COMPLETE, now, completed);
        }
        for (Ending ending : endings) {
            if (ending.result() != null) {
                session.update(
                        "UPDATE queuety_jobs SET result = ? WHERE id = ?",
                        ending.result(),
                        ending.claim().id());
            }
        }
        for (Map.Entry<List<?>, List<Long>> alike : others.entrySet()) {
            session.update(
                    END,
                    Stream.concat(alike.getKey().stream(), Stream.of(alike.getValue()))
                            .toArray());
        }
    }

    /** Returns the values that {@link #END} sets. */
    private static List<?> changes(Ending ending, long now) {
        return Arrays.asList(
                ending.status().name(),
                ending.attempt() == AttemptUse.GIVEN_BACK ? 1 : 0,
                ending.attempt() == AttemptUse.CRASHED ? 1 : 0,
                ending.run() != null && ending.run().outcome() == Outcome.DEFERRED ? 1 : 0,
                ending.delay() == Ending.KEEP_DUE ? null : now + ending.delay(),
                ending.status() == JobStatus.PENDING ? null : now,
                ending.error(),
                ending.status() == JobStatus.PENDING ? 1 : -1,
                ending.status() == JobStatus.PENDING);
    }

    private static List<?> logRow(Ending ending, RunRecord run, long reportedStart, LongUnaryOperator dated) {
        Claim claim = ending.claim();
        return Arrays.asList(
                claim.id(),
                claim.token(),
                claim.attempt(),
                claim.handler(),
                claim.key(),
                Hashes.key(claim.handler(), claim.key()),
                run.outcome().name(),
                run.cost().plain(),
                ending.error(),
                dated.applyAsLong(run.started()),
                reportedStart != Micros.NEVER ? reportedStart : dated.applyAsLong(run.underWay()),
                dated.applyAsLong(run.finished()));
    }
}
