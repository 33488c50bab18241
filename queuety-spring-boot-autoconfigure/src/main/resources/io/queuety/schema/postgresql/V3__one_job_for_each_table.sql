-- A job's row is written once, where the job stands is in a narrow row beside it, and limits count ledgers.
-- Run it in one transaction. No process of an earlier release can work on these tables afterwards.

-- Without a transaction, a client may go on after the refusal below. It then changes nothing.
SELECT set_config('default_transaction_read_only', 'on', false) FROM queuety_workers
WHERE expires_at > extract(epoch FROM clock_timestamp()) * 1000000 LIMIT 1;

-- Every statement on these tables waits behind this script, so it gives up soon if a long transaction is in its way.
SET LOCAL lock_timeout = '2s';

DO '
DECLARE
    holders text;
BEGIN
    IF NOT current_setting(''default_transaction_read_only'')::boolean THEN
        LOCK TABLE queuety_workers, queuety_jobs, queuety_logs, queuety_limits;
    END IF;
    SELECT string_agg(description::json ->> ''name'', '', '') INTO holders FROM queuety_workers
    WHERE expires_at > extract(epoch FROM clock_timestamp()) * 1000000;
    IF holders IS NOT NULL OR current_setting(''default_transaction_read_only'')::boolean THEN
        RAISE EXCEPTION ''Stop the workers of the earlier release of Queuety first. These still hold a lease: %'', holders;
    END IF;
END';

-- One lease for each process that holds claims. All have lapsed, so the first worker rescues the jobs that were running.
ALTER TABLE queuety_workers RENAME TO queuety_leases;
DELETE FROM queuety_leases;

-- Where each job stands, until it completes.
CREATE TABLE queuety_states (
    id            BIGINT NOT NULL,
    -- A hash of what decides whether a job may start: handler, queue, priority, limits, and whether it has a key.
    lane          BIGINT NOT NULL,
    run_at        BIGINT NOT NULL,
    -- Its first due time, once run_at has moved on.
    first_due_at  BIGINT,
    -- As run_at while the job is put off, so that one which a limit is too small for holds up no other.
    put_off_until BIGINT,
    -- A hash of handler and key, if the handler is ordered or the job has had to wait for others.
    order_key     BIGINT,
    -- The batch that it belongs to or, with callback, that has made it.
    batch_id      BIGINT,
    -- The current claim: its lease, and what limits must know of the run before it ends.
    lease_id      BIGINT,
    claimed_at    BIGINT,
    -- As claimed_at if the claim held its limits' locks, and 0 if it took none.
    admitted_at   BIGINT,
    started_at    BIGINT,
    reported_cost BIGINT,
    -- The run that it shares with other jobs. That run is entered in the ledgers, so this claim has no admitted_at.
    bulk_run      BIGINT,
    -- When it failed for good or was cancelled.
    finished_at   BIGINT,
    -- These, the handler and the key are copies, so that a claim can decide without the job's row.
    cost          BIGINT NOT NULL,
    expire_after  BIGINT,
    -- How often the job was claimed, and so the current claim's token.
    claims        INTEGER NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    deferrals     INTEGER NOT NULL DEFAULT 0,
    -- How many of its attempts were lost with their worker.
    crashes       INTEGER NOT NULL DEFAULT 0,
    -- The weight of its key's turns.
    key_share     SMALLINT NOT NULL DEFAULT 1,
    -- The claim may not have started, so a lapsed lease uses no attempt.
    prefetched    BOOLEAN NOT NULL DEFAULT FALSE,
    status        TEXT COLLATE "C" NOT NULL DEFAULT 'PENDING',
    -- What it waits for besides its time and its limits: PREREQUISITES, or nothing.
    blocked_by    TEXT COLLATE "C" NOT NULL DEFAULT '',
    -- Its last run ended at an await or a sleep, which lasts until run_at.
    suspended     BOOLEAN NOT NULL DEFAULT FALSE,
    -- Its signal came while it ran, so it is due at once if that run is suspended.
    signalled     BOOLEAN NOT NULL DEFAULT FALSE,
    -- It may be what spoiled a bulk run, so it shares no further run.
    runs_alone    BOOLEAN NOT NULL DEFAULT FALSE,
    -- It was aborted while it ran, so it is cancelled unless it completes.
    aborted       BOOLEAN NOT NULL DEFAULT FALSE,
    -- It was cancelled because of a prerequisite, whose retry revives it.
    dropped       BOOLEAN NOT NULL DEFAULT FALSE,
    -- It had failed or been cancelled, so jobs that wait for it may have been dropped.
    retried       BOOLEAN NOT NULL DEFAULT FALSE,
    callback      BOOLEAN NOT NULL DEFAULT FALSE,
    is_unique     BOOLEAN NOT NULL DEFAULT FALSE,
    handler       TEXT COLLATE "C" NOT NULL,
    -- Its key in its handler's own limit.
    job_key       TEXT COLLATE "C" NOT NULL DEFAULT '',
    -- All of its keys as one text, which is that key if it has no other. A lane's jobs with the same set start in order.
    key_set       TEXT COLLATE "C" NOT NULL DEFAULT '',
    costs         TEXT,
    error         TEXT
) WITH (
    -- With room for a claim on its page, the WAL holds only what changes.
    fillfactor = 50,
    -- Claims step over dead index entries, so vacuum by their number, not by their share of a large table.
    autovacuum_vacuum_scale_factor = 0.01,
    autovacuum_vacuum_threshold = 10000
);

INSERT INTO queuety_states (id, lane, run_at, first_due_at, order_key, batch_id, callback, lease_id, claimed_at, admitted_at,
                            started_at, reported_cost, finished_at, cost, expire_after, claims, attempts, deferrals, crashes,
                            prefetched, status, blocked_by, aborted, dropped, retried, is_unique, handler, job_key, key_set, costs, error)
SELECT id, CASE WHEN lane = -1 THEN (SELECT COALESCE(MIN(l.lane), 0) FROM queuety_links l WHERE l.job_id = j.id) ELSE lane END,
       run_at, first_due_at,
       CASE WHEN lane = -1 THEN
           ('x' || encode(substr(sha256(convert_to(COALESCE(guarded_handler, handler), 'UTF8') || decode('00', 'hex')
                                        || convert_to(job_key, 'UTF8')), 1, 8), 'hex'))::bit(64)::bigint & 9223372036854775807
       ELSE ABS(line) END,
       ABS(batch_id), COALESCE(batch_id < 0, FALSE), worker_id,
       CASE WHEN worker_id IS NOT NULL THEN claimed_at END, CASE WHEN worker_id IS NOT NULL THEN 0 END,
       CASE WHEN worker_id IS NOT NULL THEN started_at END, CASE WHEN worker_id IS NOT NULL THEN reported_cost END,
       finished_at, cost, expire_after, claims, attempts, deferrals, crashes, prefetched, status,
       CASE WHEN lane = -1 THEN 'PREREQUISITES' ELSE '' END, aborted, lane = -1 AND status = 'CANCELLED' AND error IS NOT NULL,
       claims > attempts, is_unique, COALESCE(guarded_handler, handler), job_key, job_key, costs, error
FROM queuety_jobs j WHERE status <> 'COMPLETED' AND NOT permit;

ALTER TABLE queuety_states ADD PRIMARY KEY (id);
CREATE INDEX queuety_states_due ON queuety_states (lane, run_at, id) WHERE status = 'PENDING' AND blocked_by = '';
CREATE INDEX queuety_states_due_by_key ON queuety_states (lane, key_set, run_at, id, key_share)
    WHERE status = 'PENDING' AND blocked_by = '' AND key_set <> '';
CREATE INDEX queuety_states_blocked ON queuety_states (lane, run_at, id) WHERE status = 'PENDING' AND blocked_by <> '';
CREATE INDEX queuety_states_dropped ON queuety_states (lane, run_at, id) WHERE dropped;
CREATE INDEX queuety_states_running ON queuety_states (handler, admitted_at) WHERE status = 'PROCESSING';
CREATE INDEX queuety_states_failed ON queuety_states (id) WHERE status = 'FAILED';
CREATE INDEX queuety_states_finished ON queuety_states (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX queuety_states_batch ON queuety_states (batch_id, id) WHERE batch_id IS NOT NULL;
CREATE INDEX queuety_states_order ON queuety_states (order_key, id) WHERE order_key IS NOT NULL AND finished_at IS NULL;

-- One row for each permit under way and each ledger that it counts in. So has a job's run, except in its handler's
-- plain ledger, where its state stands for it.
CREATE TABLE queuety_running (
    admitted_at   BIGINT NOT NULL,
    -- 0 for a permit.
    job_id        BIGINT NOT NULL,
    claim         BIGINT NOT NULL,
    lease_id      BIGINT NOT NULL,
    cost          BIGINT NOT NULL,
    reported_cost BIGINT,
    started_at    BIGINT,
    -- Its log row's number among those of the run.
    entry         SMALLINT NOT NULL,
    -- What its log row gets in these columns if its process is lost.
    runs          SMALLINT,
    estimated     BOOLEAN NOT NULL DEFAULT FALSE,
    costs         TEXT,
    limit_name    TEXT COLLATE "C" NOT NULL,
    -- Empty for the plain cost.
    unit          TEXT COLLATE "C" NOT NULL,
    job_key       TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (limit_name, admitted_at, job_id, claim, unit)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10000);

-- The sums of each key's runs under a limit with keep-usage, for each quarter of an hour, UTC day and UTC month that is over.
CREATE TABLE queuety_usage (
    starts_at      BIGINT NOT NULL,
    -- How many log rows it sums.
    entries        BIGINT NOT NULL,
    runs           BIGINT NOT NULL,
    estimated_runs BIGINT NOT NULL,
    limit_name     TEXT COLLATE "C" NOT NULL,
    -- QUARTER, DAY or MONTH.
    span           TEXT COLLATE "C" NOT NULL,
    job_key        TEXT COLLATE "C" NOT NULL,
    costs          TEXT,
    PRIMARY KEY (limit_name, span, starts_at, job_key)
);

-- The unique or debounced id that a job was dispatched with. It stays when the job lets go of that id.
CREATE TABLE queuety_fingerprints (
    job_id        BIGINT NOT NULL PRIMARY KEY,
    fingerprint   TEXT COLLATE "C" NOT NULL,
    -- The later job with this debounced id that has started, or 0.
    superseded_by BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX queuety_fingerprints_id ON queuety_fingerprints (fingerprint, superseded_by);

INSERT INTO queuety_fingerprints (job_id, fingerprint)
SELECT job_id, fingerprint FROM queuety_uniques u JOIN queuety_states s ON s.id = u.job_id;

-- The jobs that a batch waits for though they do not belong to it, since one of its requests was their duplicate.
CREATE TABLE queuety_twins (
    id       BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    batch_id BIGINT NOT NULL,
    job_id   BIGINT NOT NULL
);
CREATE INDEX queuety_twins_batch ON queuety_twins (batch_id);
CREATE INDEX queuety_twins_job ON queuety_twins (job_id);

-- What a job's runs have added to batches: a hash of each batch and request, and the job that it came to.
CREATE TABLE queuety_additions (
    id          BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    job_id      BIGINT NOT NULL,
    -- Set where a bulk run has added it. The job is then the first of that run.
    bulk_run    BIGINT,
    added_id    BIGINT NOT NULL,
    fingerprint TEXT COLLATE "C" NOT NULL
);
CREATE INDEX queuety_additions_job ON queuety_additions (job_id);
CREATE INDEX queuety_additions_run ON queuety_additions (bulk_run) WHERE bulk_run IS NOT NULL;

-- The failures that listeners have yet to hear of.
CREATE TABLE queuety_failures (
    id     BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    job_id BIGINT NOT NULL,
    -- When any process may publish it.
    due_at BIGINT NOT NULL,
    tries  INTEGER NOT NULL DEFAULT 0
);

-- One row for each name that has been signalled.
CREATE TABLE queuety_signals (
    name         TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    -- When every job that was waiting for it had been woken, or 0 until then.
    delivered_at BIGINT NOT NULL DEFAULT 0,
    signal_value TEXT NOT NULL
);
CREATE INDEX queuety_signals_delivered ON queuety_signals (delivered_at);

-- One row for each await or sleep that a job has begun.
CREATE TABLE queuety_waits (
    job_id       BIGINT NOT NULL,
    ends_at      BIGINT NOT NULL,
    ended        BOOLEAN NOT NULL DEFAULT FALSE,
    -- SIGNAL or SLEEP. Each kind has names of its own.
    kind         TEXT COLLATE "C" NOT NULL,
    name         TEXT COLLATE "C" NOT NULL,
    -- A copy of the signal that ended it, since the job may outlive the signal.
    signal_value TEXT,
    PRIMARY KEY (job_id, kind, name)
);
CREATE INDEX queuety_waits_name ON queuety_waits (name, kind, ended, job_id);

-- The jobs that are to be deleted, until that is done. A running job waits here for its end.
CREATE TABLE queuety_deletions (
    job_id   BIGINT NOT NULL PRIMARY KEY,
    batch_id BIGINT
);
CREATE INDEX queuety_deletions_batch ON queuety_deletions (batch_id);

-- A job that had not completed was deleted, so the batch cannot succeed.
ALTER TABLE queuety_batches ADD COLUMN incomplete BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE queuety_results (
    job_id BIGINT NOT NULL PRIMARY KEY,
    result TEXT NOT NULL
);

INSERT INTO queuety_results SELECT id, result FROM queuety_jobs WHERE result IS NOT NULL AND status = 'COMPLETED';

-- A completed job needs its last log row, which retention may have removed. An open permit is lost, and counts.
INSERT INTO queuety_logs (job_id, claim, attempt, handler, job_key, outcome, cost, started_at, under_way_at, finished_at)
SELECT id, claims, attempts, handler, job_key, CASE WHEN permit THEN 'LOST' ELSE 'COMPLETED' END, COALESCE(reported_cost, cost),
       COALESCE(claimed_at, finished_at), COALESCE(started_at, finished_at, now), COALESCE(finished_at, now)
FROM queuety_jobs j, (SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint) AS clock (now)
WHERE status = CASE WHEN permit THEN 'PROCESSING' ELSE 'COMPLETED' END
  AND NOT EXISTS (SELECT 1 FROM queuety_logs l WHERE l.job_id = j.id AND l.claim = j.claims);

ALTER TABLE queuety_logs RENAME TO queuety_logs_v2;

-- One row for each run or permit that has ended, and each ledger that it counts in.
CREATE TABLE queuety_logs (
    -- 0 for a permit.
    job_id           BIGINT NOT NULL,
    claim            BIGINT NOT NULL,
    started_at       BIGINT NOT NULL,
    -- Where a window starts that counts from the start: just after started_at, once the handler is under way.
    under_way_at     BIGINT NOT NULL,
    finished_at      BIGINT NOT NULL,
    cost             BIGINT NOT NULL,
    -- A hash of the limit's name and the key, or null without a key.
    key_hash         BIGINT,
    -- When the job was due, and when this run's completion of it was stored. Such a row stays for as long as its job.
    job_due_at       BIGINT,
    job_completed_at BIGINT,
    -- The run that the job shared with others. That has rows of its own, so this one has no unit and is in no ledger.
    bulk_run         BIGINT,
    attempt          INTEGER NOT NULL DEFAULT 0,
    -- 0 for a job's own row, in its handler's plain ledger.
    entry            SMALLINT NOT NULL DEFAULT 0,
    -- One of a run's rows under each name is what usage reports read. That has 1 here, or 0 for a further call of a run.
    runs             SMALLINT,
    -- Its real use was never reported.
    estimated        BOOLEAN NOT NULL DEFAULT FALSE,
    -- It failed, and counts only where failures do.
    given_back       BOOLEAN NOT NULL DEFAULT FALSE,
    outcome          TEXT COLLATE "C" NOT NULL,
    limit_name       TEXT COLLATE "C" NOT NULL,
    unit             TEXT COLLATE "C" DEFAULT '',
    job_key          TEXT COLLATE "C" NOT NULL,
    -- What it has used, a line for each unit.
    costs            TEXT,
    error            TEXT
);

-- Which ledgers the rows of each name go to. A handler's limit with a unit had its rows under its name and a space, and
-- a named limit without a unit counted the rows of the handlers that name it.
CREATE TABLE queuety_ledgers_v2 AS
WITH limits AS (
    SELECT name, declaration::jsonb -> 'handler' AS handler, declaration::jsonb #>> '{rate,unit}' AS unit FROM queuety_limits)
SELECT name AS old_name, name, CASE WHEN handler IS NULL THEN COALESCE(unit, '') ELSE '' END AS unit, 0::bigint AS entry FROM limits
UNION ALL
SELECT left(name, 99) || ' ', name, unit, 0 FROM limits WHERE handler IS NOT NULL AND unit IS NOT NULL
UNION ALL
SELECT taker.name, named.name, '', row_number() OVER (PARTITION BY taker.name)
FROM limits taker JOIN limits named ON taker.handler -> 'limits' @> to_jsonb(named.name) AND named.name <> taker.name
WHERE named.handler IS NOT NULL OR named.unit IS NULL;

INSERT INTO queuety_logs (job_id, claim, entry, attempt, limit_name, unit, job_key, key_hash, outcome, given_back, cost, error,
                          started_at, under_way_at, finished_at, job_due_at, job_completed_at, runs)
SELECT l.job_id, l.claim, COALESCE(m.entry, 0), l.attempt, COALESCE(m.name, l.handler), COALESCE(m.unit, ''), l.job_key,
       CASE WHEN l.job_key <> '' THEN
           ('x' || encode(substr(sha256(convert_to(COALESCE(m.name, l.handler), 'UTF8') || decode('00', 'hex')
                                        || convert_to(l.job_key, 'UTF8')), 1, 8), 'hex'))::bit(64)::bigint & 9223372036854775807 END,
       CASE WHEN l.outcome = 'INTERRUPTED' AND l.error LIKE 'It was aborted%' THEN 'ABORTED' ELSE l.outcome END,
       l.outcome IN ('FAILED', 'DEFERRED'), l.cost, CASE WHEN COALESCE(m.entry, 0) = 0 THEN l.error END,
       l.started_at, l.under_way_at, l.finished_at,
       CASE WHEN COALESCE(m.entry, 0) = 0 THEN j.run_at END, CASE WHEN COALESCE(m.entry, 0) = 0 THEN j.finished_at END,
       CASE WHEN m.unit <> '' AND m.old_name <> m.name THEN 0 ELSE 1 END
FROM (SELECT job_id, claim, attempt, handler, job_key, outcome, cost, error, started_at, under_way_at, finished_at, 0 AS first_entry
      FROM queuety_logs_v2
      UNION ALL
      -- A run that was under way is lost. Its own row follows when it is rescued.
      SELECT id, claims, attempts, handler, job_key, 'LOST', COALESCE(reported_cost, cost), NULL, claimed_at, COALESCE(started_at, now), now, 1
      FROM queuety_states, (SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint) AS clock (now)
      WHERE status = 'PROCESSING') l
LEFT JOIN queuety_ledgers_v2 m ON m.old_name = l.handler
LEFT JOIN queuety_jobs j ON j.id = l.job_id AND j.claims = l.claim AND j.status = 'COMPLETED' AND NOT j.permit
WHERE COALESCE(m.entry, 0) >= l.first_entry AND (m.name IS NOT NULL OR right(l.handler, 1) <> ' ');

DROP TABLE queuety_logs_v2, queuety_ledgers_v2;

ALTER TABLE queuety_logs ADD PRIMARY KEY (job_id, claim, entry);
CREATE INDEX queuety_logs_finished ON queuety_logs (limit_name, finished_at);
CREATE INDEX queuety_logs_under_way ON queuety_logs (limit_name, under_way_at);
CREATE INDEX queuety_logs_key_finished ON queuety_logs (key_hash, finished_at) WHERE key_hash IS NOT NULL;
CREATE INDEX queuety_logs_key_under_way ON queuety_logs (key_hash, under_way_at) WHERE key_hash IS NOT NULL;

-- What is left in a job's row is what its caller gave.
DROP INDEX queuety_jobs_due, queuety_jobs_due_by_key, queuety_jobs_running, queuety_jobs_failed, queuety_jobs_finished,
    queuety_jobs_batch, queuety_jobs_line;
DELETE FROM queuety_jobs WHERE permit;
-- The batch that has made it, if it is a callback, and the id of the key that it was encrypted with at its dispatch.
ALTER TABLE queuety_jobs ADD COLUMN callback_of BIGINT, ADD COLUMN encrypted_by TEXT COLLATE "C";
UPDATE queuety_jobs
SET handler = COALESCE(guarded_handler, handler), callback_of = CASE WHEN batch_id < 0 THEN -batch_id END,
    batch_id = CASE WHEN batch_id > 0 THEN batch_id END
WHERE handler = '' OR batch_id < 0;
ALTER TABLE queuety_jobs
    DROP COLUMN lane, DROP COLUMN run_at, DROP COLUMN first_due_at, DROP COLUMN line, DROP COLUMN worker_id,
    DROP COLUMN claimed_at, DROP COLUMN started_at, DROP COLUMN reported_cost, DROP COLUMN finished_at, DROP COLUMN claims,
    DROP COLUMN attempts, DROP COLUMN deferrals, DROP COLUMN crashes, DROP COLUMN prefetched, DROP COLUMN permit,
    DROP COLUMN status, DROP COLUMN aborted, DROP COLUMN error, DROP COLUMN result, DROP COLUMN guarded_handler,
    RESET (fillfactor, autovacuum_vacuum_scale_factor, autovacuum_vacuum_threshold);
CREATE INDEX queuety_jobs_batch ON queuety_jobs (batch_id, id) WHERE batch_id IS NOT NULL;

ALTER TABLE queuety_links DROP COLUMN lane;

ALTER TABLE queuety_schedules
    -- HANDLER for the cron of the handler of that name, or RUN_TIME. Each kind has names of its own.
    ADD COLUMN kind TEXT COLLATE "C" NOT NULL DEFAULT 'RUN_TIME',
    -- The first tick that no worker could make a job for. The schedule is tried again at next_tick.
    ADD COLUMN missed_tick BIGINT,
    -- Null until a process that has the handler has said what its ticks make.
    ALTER COLUMN job DROP NOT NULL,
    DROP CONSTRAINT queuety_schedules_pkey,
    ADD PRIMARY KEY (name, kind);
ALTER TABLE queuety_schedules ALTER COLUMN kind DROP DEFAULT;

-- Each handler's cron goes on after the instant up to which it had ticked, and keeps its last tick and job.
INSERT INTO queuety_schedules (name, kind, cron, zone, handler, next_tick, last_tick, last_job)
SELECT l.name, 'HANDLER', l.declaration::json #>> '{handler,cron}',
       l.declaration::json #>> '{handler,zone}',
       l.name, l.cron_tick + 1, COALESCE(s.last_tick, 0), COALESCE(s.last_job, 0)
FROM queuety_limits l LEFT JOIN queuety_schedules s ON s.name = CONCAT(l.name, ' ')
WHERE l.declaration::json #>> '{handler,cron}' IS NOT NULL;

-- Those had been kept under the handler's name and a space.
DELETE FROM queuety_schedules WHERE next_tick = 9223372036854775807;

INSERT INTO queuety_windows (name, window_length, needed_until)
SELECT name, longest_window, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint + longest_window
FROM queuety_limits WHERE longest_window > 0
ON CONFLICT DO NOTHING;

ALTER TABLE queuety_limits
    DROP COLUMN longest_window,
    DROP COLUMN cron_tick,
    -- The longest window among its keys' plans, or 0 if none has a plan.
    ADD COLUMN longest_plan BIGINT NOT NULL DEFAULT 0,
    -- Every claim that is admitted under this row's lock from now on bears a later instant.
    ADD COLUMN sealed_at BIGINT NOT NULL DEFAULT 0,
    -- How often that promise was taken back, since the clock had stepped back.
    ADD COLUMN seal_breaks BIGINT NOT NULL DEFAULT 0,
    -- The numbers of its units that are registered, a line for each.
    ADD COLUMN registered_units TEXT,
    -- Between these two instants, queuety_usage has the sums of its log.
    ADD COLUMN summed_from BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN summed_until BIGINT NOT NULL DEFAULT 0;

-- The numbers of its units that a key has registered, a line for each. What its calls and runs have taught, as JSON, and when.
-- Until when its budget's two events have been published, and the cost that the budget has last held back.
ALTER TABLE queuety_keys ADD COLUMN plan_units TEXT, ADD COLUMN learned TEXT, ADD COLUMN learned_at BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN warned_until BIGINT NOT NULL DEFAULT 0, ADD COLUMN held_until BIGINT NOT NULL DEFAULT 0, ADD COLUMN held_cost BIGINT NOT NULL DEFAULT 0;

UPDATE queuety_limits l
SET (longest_plan, keys_until) = (
    SELECT COALESCE(MAX(plan_window), 0), COALESCE(MAX(GREATEST(k.paused_until, resets_at, awaited_until)), 0)
    FROM queuety_keys k WHERE k.name = l.name);
