package io.queuety.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Ending.AttemptUse;
import io.queuety.internal.store.RunRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;

final class PostgresEndings extends JdbcEndings {

    private static final String END_AND_LOG = """
            WITH ended AS (
                UPDATE queuety_jobs j
                SET status = CASE WHEN j.aborted AND e.status <> 'COMPLETED' THEN 'CANCELLED' ELSE e.status END,
                    worker_id = NULL, result = e.result, attempts = j.attempts - e.refund, crashes = j.crashes + e.crash,
                    deferrals = j.deferrals + CASE WHEN e.outcome = 'DEFERRED' THEN 1 ELSE 0 END,
                    first_due_at = CASE WHEN e.delay < 0 THEN j.first_due_at ELSE COALESCE(j.first_due_at, j.run_at) END,
                    run_at = CASE WHEN e.delay < 0 THEN j.run_at ELSE now + e.delay END,
                    finished_at = CASE WHEN e.status <> 'PENDING' OR j.aborted THEN now END,
                    error = CASE WHEN e.status <> 'COMPLETED' THEN COALESCE(e.error, j.error) END,
                    handler = CASE WHEN e.status = 'PENDING' AND NOT j.aborted AND guarded_handler IS NOT NULL THEN '' ELSE {handler} END
                FROM {now} AS clock (now),
                     unnest(?::bigint[], ?::int[], ?::bigint[], ?::text[], ?::int[], ?::int[], ?::bigint[], ?::bigint[], ?::text[],
                            ?::bigint[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[])
                         AS e (id, claim, lease, status, refund, crash, delay, key_hash, outcome,
                               cost, error, result, started, under_way, finished)
                WHERE j.id = e.id AND j.claims = e.claim AND COALESCE(j.worker_id, 0) = e.lease
                RETURNING j.id, j.claims, j.attempts + e.refund AS attempt, {handler} AS handler, j.job_key, e.key_hash,
                          e.outcome, e.cost, e.error, GREATEST(j.claimed_at, now - e.started) AS started,
                          COALESCE(j.started_at, GREATEST(j.claimed_at, now - e.under_way)) AS under_way,
                          GREATEST(j.claimed_at, now - e.finished) AS finished,
                          j.status, j.tag, j.cost AS estimate, j.created_at, now),
            logged AS (
            """ + LOG + """
                SELECT id, claims, attempt, handler, job_key, key_hash, outcome, cost, error, started, under_way, finished
                FROM ended WHERE outcome IS NOT NULL)
            SELECT id, claims, tag, estimate, created_at, now FROM ended WHERE status = 'FAILED'
            """;

    /**
     * An insert that meets its conflict reads nothing through the snapshot. An update would, and handlers' serializable
     * transactions would then conflict on their jobs' rows. Nor has it a plan to pin, which saves a lone job a statement.
     * If the row has gone, this writes no log row, and leaves a cancelled permit for retention.
     */
    private static final String COMPLETE_ONE = """
            WITH ended AS (
                INSERT INTO queuety_jobs AS j (id, lane, run_at, created_at, cost, priority, handler, queue, payload, finished_at, status, permit)
                VALUES (?, 0, 0, 0, 0, 0, '', '', '', {now}, 'CANCELLED', TRUE)
                ON CONFLICT (id) DO UPDATE SET status = 'COMPLETED', worker_id = NULL, finished_at = excluded.finished_at,
                                               error = NULL, result = ?
                WHERE j.claims = ? AND j.worker_id = ?
                RETURNING j.id, j.claims, j.attempts, j.handler, j.job_key, j.claimed_at, j.started_at, j.finished_at AS now)
            """ + LOG + """
            SELECT id, claims, attempts, handler, job_key, ?::bigint, 'COMPLETED', ?, NULL, GREATEST(claimed_at, now - ?),
                   COALESCE(started_at, GREATEST(claimed_at, now - ?)), GREATEST(claimed_at, now - ?)
            FROM ended WHERE claims > 0
            """;

    PostgresEndings(Database database) {
        super(database);
    }

    @Override
    public List<Failed> end(List<Ending> endings) {
        if (endings.size() == 1 && isPlainCompletion(endings.get(0))) {
            database.call(session -> complete(session, endings.get(0)));
            return List.of();
        }
        Columns<Ending> of = new Columns<>(endings);
        return database.pinned(session -> {
            List<Object> args = new ArrayList<>(List.of(
                    of.longs(ending -> ending.claim().id()),
                    of.ints(ending -> ending.claim().token()),
                    of.longs(ending -> ending.claim().lease()),
                    of.texts(ending -> ending.status().name()),
                    of.ints(ending -> ending.attempt() == AttemptUse.GIVEN_BACK ? 1 : 0),
                    of.ints(ending -> ending.attempt() == AttemptUse.CRASHED ? 1 : 0),
                    of.longs(Ending::delay),
                    of.optionalLongs(ending ->
                            Hashes.key(ending.claim().handler(), ending.claim().key())),
                    of.texts(ending ->
                            ending.run() == null ? null : ending.run().outcome().name()),
                    of.longs(ofRun(run -> run.cost().plain())),
                    of.texts(Ending::error),
                    of.texts(Ending::result)));
            // Last, since the time from here to the server makes each run look that much later.
            long now = System.nanoTime();
            Collections.addAll(
                    args,
                    of.longs(ofRun(run -> age(run.started(), now))),
                    of.longs(ofRun(run -> age(run.underWay(), now))),
                    of.longs(ofRun(run -> age(run.finished(), now))));
            return session.query(END_AND_LOG, (row, index) -> failed(row, endings), args.toArray());
        });
    }

    @Override
    public boolean endJoining(Ending ending) {
        return database.concluding(session -> complete(session, ending));
    }

    private static boolean isPlainCompletion(Ending ending) {
        return ending.status() == JobStatus.COMPLETED
                && ending.run() != null
                && ending.run().outcome() == Outcome.COMPLETED;
    }

    private static boolean complete(Session session, Ending ending) throws SQLException {
        Claim claim = ending.claim();
        RunRecord run = requireNonNull(ending.run());
        long now = System.nanoTime();
        return session.update(
                        COMPLETE_ONE,
                        claim.id(),
                        ending.result(),
                        claim.token(),
                        claim.lease(),
                        Hashes.key(claim.handler(), claim.key()),
                        run.cost().plain(),
                        age(run.started(), now),
                        age(run.underWay(), now),
                        age(run.finished(), now))
                == 1;
    }

    private static Failed failed(ResultSet row, List<Ending> endings) throws SQLException {
        long id = row.getLong(1);
        int token = row.getInt(2);
        Ending ending = endings.stream()
                .filter(each -> each.claim().id() == id && each.claim().token() == token)
                .findFirst()
                .orElseThrow();
        return new Failed(ending, row.getString(3), row.getLong(4), row.getLong(5), row.getLong(6));
    }

    private static ToLongFunction<Ending> ofRun(ToLongFunction<RunRecord> column) {
        return ending -> ending.run() == null ? 0 : column.applyAsLong(ending.run());
    }
}
