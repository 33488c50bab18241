package io.queuety.internal.jdbc;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Ending.Ran;
import io.queuety.internal.store.Endings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

class JdbcEndings implements Endings {

    private static final String LOCK_CLAIMED = """
            SELECT id, claims, started_at FROM queuety_jobs /*! FORCE INDEX (PRIMARY) */
            WHERE id IN (?) AND worker_id IS NOT NULL FOR UPDATE
            """;

    private static final String COMPLETE = """
            UPDATE queuety_jobs /*! FORCE INDEX (PRIMARY) */
            SET status = 'COMPLETED', worker_id = NULL, finished_at = ?, error = NULL WHERE id IN (?)
            """;

    private static final String END = """
            UPDATE queuety_jobs
            SET status = ?, worker_id = NULL, attempts = attempts - ?, deferrals = deferrals + ?, run_at = ?,
                finished_at = ?, error = COALESCE(?, error)
            WHERE id = ?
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

    private record Token(long id, int claim) {}

    final Database database;

    JdbcEndings(Database database) {
        this.database = database;
    }

    @Override
    public void end(List<Ending> endings) {
        database.transaction(session -> end(session, endings));
    }

    @Override
    public boolean endJoining(Ending ending) {
        return database.concluding(session -> end(session, List.of(ending))) == 1;
    }

    @Override
    public void report(List<Progress> progress) {
        database.transaction(session -> {
            for (Progress run : progress) {
                session.update(
                        REPORT,
                        age(run.underWay(), System.nanoTime()),
                        run.cost(),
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
    public int endOrphans(Function<Claim, Ending> verdict) {
        List<Long> ids = database.call(session -> session.longs(ORPHANS));
        return ids.isEmpty()
                ? 0
                : database.transaction(session -> {
                    List<Claim> claims = session.query(LOCK_ORPHANS, Rows::claim, ids);
                    // Read again after the locks: another process may have rescued a job, and a live worker claimed it.
                    Set<Long> live = Set.copyOf(session.longs("SELECT id FROM queuety_workers"));
                    return end(
                            session,
                            claims.stream()
                                    .filter(claim -> !live.contains(claim.lease()))
                                    .map(verdict)
                                    .toList());
                });
    }

    /** Returns how long before {@code now} an instant of {@link System#nanoTime()} was, rounded to make it later. */
    static long age(long nanos, long now) {
        return Math.max(0, (now - nanos) / 1_000);
    }

    private static int end(Session session, List<Ending> endings) throws SQLException {
        Map<Token, Long> startsOfHeld = new HashMap<>();
        session.query(
                        LOCK_CLAIMED,
                        (row, index) -> Map.entry(new Token(row.getLong(1), row.getInt(2)), Rows.orNever(row, 3)),
                        endings.stream().map(ending -> ending.claim().id()).toList())
                .forEach(row -> startsOfHeld.put(row.getKey(), row.getValue()));
        // In this order, so that the time in between makes a run look later, never earlier.
        long nanos = System.nanoTime();
        long now = session.now();
        List<Long> completed = new ArrayList<>();
        List<List<?>> log = new ArrayList<>();
        int ended = 0;
        for (Ending ending : endings) {
            Claim claim = ending.claim();
            Long reportedStart = startsOfHeld.remove(new Token(claim.id(), claim.token()));
            if (reportedStart == null) {
                continue;
            }
            ended++;
            if (ending.status() == JobStatus.COMPLETED) {
                completed.add(claim.id());
            } else {
                update(session, ending, now);
            }
            Ran run = ending.run();
            if (run != null) {
                LongUnaryOperator dated = instant -> Math.max(claim.claimedAt(), now - age(instant, nanos));
                log.add(Arrays.asList(
                        claim.id(),
                        claim.token(),
                        claim.attempt(),
                        claim.handler(),
                        claim.key(),
                        Hashes.key(claim.handler(), claim.key()),
                        run.outcome().name(),
                        run.cost(),
                        run.error(),
                        dated.applyAsLong(run.started()),
                        reportedStart != Micros.NEVER ? reportedStart : dated.applyAsLong(run.underWay()),
                        dated.applyAsLong(run.finished())));
            }
        }
        if (!completed.isEmpty()) {
            session.update(COMPLETE, now, completed);
        }
        session.insert(LOG + "VALUES ", log);
        return ended;
    }

    private static void update(Session session, Ending ending, long now) throws SQLException {
        Ran run = ending.run();
        session.update(
                END,
                ending.status().name(),
                ending.usesAttempt() ? 0 : 1,
                run != null && run.outcome() == Outcome.DEFERRED ? 1 : 0,
                ending.delay() == Ending.KEEP_DUE ? ending.claim().runAt() : now + ending.delay(),
                ending.status() == JobStatus.PENDING ? null : now,
                run == null ? null : run.error(),
                ending.claim().id());
    }
}
