-- A job's row is written once, where the job stands is in a narrow row beside it, and limits count ledgers.
-- No process of an earlier release can work on these tables afterwards.
--
-- This database cannot roll a change of its tables back. So each step runs only if it has yet to, and a script that was
-- cut off can be run again. The table queuety_jobs_v2 is there until the last step, and Queuety does not start beside it.

SET @now = CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP(6)) * 1000000 AS BIGINT);
SET @untouched = EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = 'queuety_workers');

EXECUTE IMMEDIATE CASE WHEN @untouched THEN $$
    SET @refusal = (SELECT MAX(SIGNAL('45000', 'Stop the workers of the earlier release of Queuety first. This one still holds a lease: '
                           || REGEXP_SUBSTR(description, '"name":"(.*?)",', 1, 1, '', 1)) IS NULL)
    FROM queuety_workers WHERE expires_at > @now)$$ ELSE 'SET @skipped = TRUE' END;

EXECUTE IMMEDIATE CASE WHEN @untouched AND NOT EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = 'queuety_jobs_v2') THEN $$
    ALTER TABLE queuety_jobs RENAME TO queuety_jobs_v2$$ ELSE 'SET @skipped = TRUE' END;
EXECUTE IMMEDIATE CASE WHEN @untouched AND NOT EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = 'queuety_logs_v2') THEN $$
    ALTER TABLE queuety_logs RENAME TO queuety_logs_v2$$ ELSE 'SET @skipped = TRUE' END;
ALTER TABLE IF EXISTS queuety_workers RENAME TO queuety_leases;

SET @copying = EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = 'queuety_logs_v2');

-- All leases have lapsed, so the first worker rescues the jobs that were running.
DELETE FROM queuety_leases WHERE @copying;

-- Where each job stands, until it completes.
CREATE TABLE IF NOT EXISTS queuety_states (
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
    status        queuety_name NOT NULL DEFAULT 'PENDING',
    -- What it waits for besides its time and its limits: PREREQUISITES, or nothing.
    blocked_by    queuety_name NOT NULL DEFAULT '',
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
    handler       queuety_name NOT NULL,
    -- Its key in its handler's own limit.
    job_key       queuety_name NOT NULL DEFAULT '',
    -- All of its keys as one text, which is that key if it has no other. A lane's jobs with the same set start in order.
    key_set       queuety_name NOT NULL DEFAULT '',
    costs         VARCHAR,
    error         VARCHAR,
    PRIMARY KEY (id)
);

EXECUTE IMMEDIATE CASE WHEN @copying AND NOT EXISTS (SELECT 1 FROM queuety_states) THEN $$
    INSERT INTO queuety_states (id, lane, run_at, first_due_at, order_key, batch_id, callback, lease_id, claimed_at, admitted_at,
                                started_at, reported_cost, finished_at, cost, expire_after, claims, attempts, deferrals, crashes,
                                prefetched, status, blocked_by, aborted, dropped, retried, is_unique, handler, job_key, key_set, costs, error)
    SELECT id, CASE WHEN lane = -1 THEN (SELECT COALESCE(MIN(l.lane), 0) FROM queuety_links l WHERE l.job_id = j.id) ELSE lane END,
           run_at, first_due_at,
           CASE WHEN lane = -1 THEN
               BITAND(CAST(SUBSTRING(HASH('SHA-256', STRINGTOUTF8(COALESCE(guarded_handler, handler) || CHAR(0) || job_key)), 1, 8) AS BIGINT), 9223372036854775807)
           ELSE ABS(line) END,
           ABS(batch_id), COALESCE(batch_id < 0, FALSE), worker_id,
           CASE WHEN worker_id IS NOT NULL THEN claimed_at END, CASE WHEN worker_id IS NOT NULL THEN 0 END,
           CASE WHEN worker_id IS NOT NULL THEN started_at END, CASE WHEN worker_id IS NOT NULL THEN reported_cost END,
           finished_at, cost, expire_after, claims, attempts, deferrals, crashes, prefetched, status,
           CASE WHEN lane = -1 THEN 'PREREQUISITES' ELSE '' END, aborted, lane = -1 AND status = 'CANCELLED' AND error IS NOT NULL,
           claims > attempts, is_unique, COALESCE(guarded_handler, handler), job_key, job_key, costs, error
    FROM queuety_jobs_v2 j WHERE status <> 'COMPLETED' AND NOT permit$$ ELSE 'SET @skipped = TRUE' END;

CREATE INDEX IF NOT EXISTS queuety_states_due ON queuety_states (status, blocked_by, lane, run_at, id);
CREATE INDEX IF NOT EXISTS queuety_states_due_by_key ON queuety_states (status, blocked_by, lane, key_set, run_at, id, key_share);
CREATE INDEX IF NOT EXISTS queuety_states_finished ON queuety_states (status, finished_at);
CREATE INDEX IF NOT EXISTS queuety_states_batch ON queuety_states (batch_id, id);
CREATE INDEX IF NOT EXISTS queuety_states_order ON queuety_states (order_key, finished_at, id);

-- One row for each permit under way and each ledger that it counts in. So has a job's run, except in its handler's
-- plain ledger, where its state stands for it.
CREATE TABLE IF NOT EXISTS queuety_running (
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
    costs         VARCHAR,
    limit_name    queuety_name NOT NULL,
    -- Empty for the plain cost.
    unit          queuety_name NOT NULL,
    job_key       queuety_name NOT NULL,
    PRIMARY KEY (limit_name, admitted_at, job_id, claim, unit)
);

-- The sums of each key's runs under a limit with keep-usage, for each quarter of an hour, UTC day and UTC month that is over.
CREATE TABLE IF NOT EXISTS queuety_usage (
    starts_at      BIGINT NOT NULL,
    -- How many log rows it sums.
    entries        BIGINT NOT NULL,
    runs           BIGINT NOT NULL,
    estimated_runs BIGINT NOT NULL,
    limit_name     queuety_name NOT NULL,
    -- QUARTER, DAY or MONTH.
    span           queuety_name NOT NULL,
    job_key        queuety_name NOT NULL,
    costs          VARCHAR,
    PRIMARY KEY (limit_name, span, starts_at, job_key)
);

-- The unique or debounced id that a job was dispatched with. It stays when the job lets go of that id.
CREATE TABLE IF NOT EXISTS queuety_fingerprints (
    job_id        BIGINT NOT NULL PRIMARY KEY,
    fingerprint   queuety_name NOT NULL,
    -- The later job with this debounced id that has started, or 0.
    superseded_by BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS queuety_fingerprints_id ON queuety_fingerprints (fingerprint, superseded_by);

EXECUTE IMMEDIATE CASE WHEN @copying AND NOT EXISTS (SELECT 1 FROM queuety_fingerprints) THEN $$
    INSERT INTO queuety_fingerprints (job_id, fingerprint)
    SELECT job_id, fingerprint FROM queuety_uniques u JOIN queuety_states s ON s.id = u.job_id$$ ELSE 'SET @skipped = TRUE' END;

-- The jobs that a batch waits for though they do not belong to it, since one of its requests was their duplicate.
CREATE TABLE IF NOT EXISTS queuety_twins (
    id       BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    batch_id BIGINT NOT NULL,
    job_id   BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS queuety_twins_batch ON queuety_twins (batch_id);
CREATE INDEX IF NOT EXISTS queuety_twins_job ON queuety_twins (job_id);

-- What a job's runs have added to batches: a hash of each batch and request, and the job that it came to.
CREATE TABLE IF NOT EXISTS queuety_additions (
    id          BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    job_id      BIGINT NOT NULL,
    -- Set where a bulk run has added it. The job is then the first of that run.
    bulk_run    BIGINT,
    added_id    BIGINT NOT NULL,
    fingerprint queuety_name NOT NULL
);
CREATE INDEX IF NOT EXISTS queuety_additions_job ON queuety_additions (job_id);
CREATE INDEX IF NOT EXISTS queuety_additions_run ON queuety_additions (bulk_run);

-- The failures that listeners have yet to hear of.
CREATE TABLE IF NOT EXISTS queuety_failures (
    id     BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    job_id BIGINT NOT NULL,
    -- When any process may publish it.
    due_at BIGINT NOT NULL,
    tries  INTEGER NOT NULL DEFAULT 0
);

-- One row for each name that has been signalled.
CREATE TABLE IF NOT EXISTS queuety_signals (
    name         queuety_name NOT NULL PRIMARY KEY,
    -- When every job that was waiting for it had been woken, or 0 until then.
    delivered_at BIGINT NOT NULL DEFAULT 0,
    signal_value VARCHAR NOT NULL
);
CREATE INDEX IF NOT EXISTS queuety_signals_delivered ON queuety_signals (delivered_at);

-- One row for each await or sleep that a job has begun.
CREATE TABLE IF NOT EXISTS queuety_waits (
    job_id       BIGINT NOT NULL,
    ends_at      BIGINT NOT NULL,
    ended        BOOLEAN NOT NULL DEFAULT FALSE,
    -- SIGNAL or SLEEP. Each kind has names of its own.
    kind         queuety_name NOT NULL,
    name         queuety_name NOT NULL,
    -- A copy of the signal that ended it, since the job may outlive the signal.
    signal_value VARCHAR,
    PRIMARY KEY (job_id, kind, name)
);
CREATE INDEX IF NOT EXISTS queuety_waits_name ON queuety_waits (name, kind, ended, job_id);

-- The jobs that are to be deleted, until that is done. A running job waits here for its end.
CREATE TABLE IF NOT EXISTS queuety_deletions (
    job_id   BIGINT NOT NULL PRIMARY KEY,
    batch_id BIGINT
);
CREATE INDEX IF NOT EXISTS queuety_deletions_batch ON queuety_deletions (batch_id);

-- A job that had not completed was deleted, so the batch cannot succeed.
ALTER TABLE queuety_batches ADD COLUMN IF NOT EXISTS incomplete BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE IF NOT EXISTS queuety_results (
    job_id BIGINT NOT NULL PRIMARY KEY,
    result VARCHAR NOT NULL
);

EXECUTE IMMEDIATE CASE WHEN @copying AND NOT EXISTS (SELECT 1 FROM queuety_results) THEN $$
    INSERT INTO queuety_results SELECT id, result FROM queuety_jobs_v2 WHERE result IS NOT NULL AND status = 'COMPLETED'$$ ELSE 'SET @skipped = TRUE' END;

-- What is left in a job's row is what its caller gave.
CREATE TABLE IF NOT EXISTS queuety_jobs (
    id           BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    created_at   BIGINT NOT NULL,
    handler      queuety_name NOT NULL,
    queue        queuety_name NOT NULL,
    priority     SMALLINT NOT NULL,
    job_key      queuety_name NOT NULL DEFAULT '',
    cost         BIGINT NOT NULL,
    costs        VARCHAR,
    limit_max    BIGINT NOT NULL DEFAULT 0,
    limit_window BIGINT NOT NULL DEFAULT 0,
    limit_names  VARCHAR,
    max_attempts INTEGER NOT NULL DEFAULT 0,
    tag          queuety_name,
    is_unique    BOOLEAN NOT NULL DEFAULT FALSE,
    expire_after BIGINT,
    debounce     BIGINT,
    batch_id     BIGINT,
    -- The batch that has made it, if it is a callback.
    callback_of  BIGINT,
    -- The id of the key that it was encrypted with at its dispatch.
    encrypted_by queuety_name,
    trace        VARCHAR,
    attributes   VARCHAR,
    payload      VARCHAR NOT NULL
);

EXECUTE IMMEDIATE CASE WHEN @copying AND NOT EXISTS (SELECT 1 FROM queuety_jobs) THEN $$
    INSERT INTO queuety_jobs (handler, batch_id, callback_of,
        id, created_at, cost, limit_max, limit_window, max_attempts, priority, is_unique, queue, job_key, tag, trace, payload,
        limit_names, costs, attributes, expire_after, debounce)
    SELECT COALESCE(guarded_handler, handler), CASE WHEN batch_id > 0 THEN batch_id END, CASE WHEN batch_id < 0 THEN -batch_id END,
        id, created_at, cost, limit_max, limit_window, max_attempts, priority, is_unique, queue, job_key, tag, trace, payload,
        limit_names, costs, attributes, expire_after, debounce
    FROM queuety_jobs_v2 WHERE NOT permit$$ ELSE 'SET @skipped = TRUE' END;

-- The log still has the ids of jobs that are gone, so none may be used again.
EXECUTE IMMEDIATE COALESCE((
    SELECT 'ALTER TABLE queuety_jobs ALTER COLUMN id RESTART WITH ' || IDENTITY_BASE FROM INFORMATION_SCHEMA.COLUMNS
    WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = 'queuety_jobs_v2' AND LOWER(COLUMN_NAME) = 'id'), 'SET @skipped = TRUE');

-- One row for each run or permit that has ended, and each ledger that it counts in.
CREATE TABLE IF NOT EXISTS queuety_logs (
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
    outcome          queuety_name NOT NULL,
    limit_name       queuety_name NOT NULL,
    unit             queuety_name DEFAULT '',
    job_key          queuety_name NOT NULL,
    -- What it has used, a line for each unit.
    costs            VARCHAR,
    error            VARCHAR,
    PRIMARY KEY (job_id, claim, entry)
);

-- A completed job needs its last log row, which retention may have removed. An open permit is lost, and counts.
EXECUTE IMMEDIATE CASE WHEN @copying THEN $$
    INSERT INTO queuety_logs_v2 (job_id, claim, attempt, handler, job_key, outcome, cost, started_at, under_way_at, finished_at)
    SELECT id, claims, attempts, handler, job_key, CASE WHEN permit THEN 'LOST' ELSE 'COMPLETED' END, COALESCE(reported_cost, cost),
           COALESCE(claimed_at, finished_at), COALESCE(started_at, finished_at, @now), COALESCE(finished_at, @now)
    FROM queuety_jobs_v2 j
    WHERE status = CASE WHEN permit THEN 'PROCESSING' ELSE 'COMPLETED' END
      AND NOT EXISTS (SELECT 1 FROM queuety_logs_v2 l WHERE l.job_id = j.id AND l.claim = j.claims)$$ ELSE 'SET @skipped = TRUE' END;

-- Which ledgers the rows of each name go to. A handler's limit with a unit had its rows under its name and a space, and
-- a named limit without a unit counted the rows of the handlers that name it.
CREATE TABLE IF NOT EXISTS queuety_ledgers_v2 (old_name queuety_name, entry SMALLINT, name queuety_name, unit queuety_name);

EXECUTE IMMEDIATE CASE WHEN @copying AND NOT EXISTS (SELECT 1 FROM queuety_ledgers_v2) THEN $$
    INSERT INTO queuety_ledgers_v2 (old_name, name, unit, entry)
    WITH limits AS (
        SELECT name, declaration, COALESCE(LOCATE('"handler":{', declaration) > 0, FALSE) AS is_handler,
               STRINGDECODE(REGEXP_SUBSTR(declaration, '"unit":"(.*?)"[,}]', 1, 1, '', 1)) AS unit
        FROM queuety_limits)
    SELECT name, name, CASE WHEN is_handler THEN '' ELSE COALESCE(unit, '') END, 0 FROM limits
    UNION ALL
    SELECT CONCAT(LEFT(name, 99), ' '), name, unit, 0 FROM limits WHERE is_handler AND unit IS NOT NULL
    UNION ALL
    SELECT taker.name, named.name, '', ROW_NUMBER() OVER (PARTITION BY taker.name ORDER BY named.name)
    FROM limits taker JOIN limits named ON taker.is_handler AND named.name <> taker.name
    WHERE (named.is_handler OR named.unit IS NULL)
      AND LOCATE('"' || REPLACE(REPLACE(named.name, CHAR(92), CHAR(92) || CHAR(92)), '"', CHAR(92) || '"') || '"',
                 taker.declaration, LOCATE('"limits":[', taker.declaration) + 10) > 0$$ ELSE 'SET @skipped = TRUE' END;

EXECUTE IMMEDIATE CASE WHEN @copying AND NOT EXISTS (SELECT 1 FROM queuety_logs) THEN $$
    INSERT INTO queuety_logs (job_id, claim, entry, attempt, limit_name, unit, job_key, key_hash, outcome, given_back, cost, error,
                              started_at, under_way_at, finished_at, job_due_at, job_completed_at, runs)
    SELECT l.job_id, l.claim, COALESCE(m.entry, 0), l.attempt, COALESCE(m.name, l.handler), COALESCE(m.unit, ''), l.job_key,
           CASE WHEN CHAR_LENGTH(l.job_key) > 0 THEN
               BITAND(CAST(SUBSTRING(HASH('SHA-256', STRINGTOUTF8(COALESCE(m.name, l.handler) || CHAR(0) || l.job_key)), 1, 8) AS BIGINT), 9223372036854775807) END,
           CASE WHEN l.outcome = 'INTERRUPTED' AND l.error LIKE 'It was aborted%' THEN 'ABORTED' ELSE l.outcome END,
           l.outcome IN ('FAILED', 'DEFERRED'), l.cost, CASE WHEN COALESCE(m.entry, 0) = 0 THEN l.error END,
           l.started_at, l.under_way_at, l.finished_at,
           CASE WHEN COALESCE(m.entry, 0) = 0 THEN j.run_at END, CASE WHEN COALESCE(m.entry, 0) = 0 THEN j.finished_at END,
           CASE WHEN m.unit <> '' AND m.old_name <> m.name THEN 0 ELSE 1 END
    FROM queuety_logs_v2 l
    LEFT JOIN queuety_ledgers_v2 m ON m.old_name = l.handler
    LEFT JOIN queuety_jobs_v2 j ON j.id = l.job_id AND j.claims = l.claim AND j.status = 'COMPLETED' AND NOT j.permit
    WHERE m.name IS NOT NULL OR RIGHT(l.handler, 1) <> ' '$$ ELSE 'SET @skipped = TRUE' END;

-- A run that was under way is lost too. Its own row follows when it is rescued.
EXECUTE IMMEDIATE CASE WHEN @copying THEN $$
    INSERT INTO queuety_logs (job_id, claim, entry, limit_name, job_key, key_hash, outcome, cost, started_at, under_way_at, finished_at)
    SELECT s.id, s.claims, m.entry, m.name, s.job_key,
           CASE WHEN CHAR_LENGTH(s.job_key) > 0 THEN BITAND(CAST(SUBSTRING(HASH('SHA-256', STRINGTOUTF8(m.name || CHAR(0) || s.job_key)), 1, 8) AS BIGINT), 9223372036854775807) END,
           'LOST', COALESCE(s.reported_cost, s.cost), s.claimed_at, COALESCE(s.started_at, @now), @now
    FROM queuety_states s JOIN queuety_ledgers_v2 m ON m.old_name = s.handler AND m.entry > 0
    WHERE s.status = 'PROCESSING' AND NOT EXISTS (SELECT 1 FROM queuety_logs l WHERE l.job_id = s.id AND l.claim = s.claims)$$ ELSE 'SET @skipped = TRUE' END;

EXECUTE IMMEDIATE CASE WHEN @copying THEN $$
    INSERT INTO queuety_windows (name, window_length, needed_until)
    SELECT name, longest_window, @now + longest_window FROM queuety_limits l
    WHERE longest_window > 0 AND NOT EXISTS (SELECT 1 FROM queuety_windows w WHERE w.name = l.name AND w.window_length = l.longest_window)$$ ELSE 'SET @skipped = TRUE' END;

-- A schedule's kind is HANDLER for the cron of the handler of that name, or RUN_TIME. Each kind has names of its own. The
-- missed tick is the first that no worker could make a job for, and the job is null until a process that has the handler
-- has said what its ticks make.
ALTER TABLE queuety_schedules ADD COLUMN IF NOT EXISTS kind VARCHAR_CASESENSITIVE NOT NULL DEFAULT 'RUN_TIME';
ALTER TABLE queuety_schedules ALTER COLUMN kind DROP DEFAULT;
ALTER TABLE queuety_schedules ADD COLUMN IF NOT EXISTS missed_tick BIGINT;
ALTER TABLE queuety_schedules ALTER COLUMN job DROP NOT NULL;
EXECUTE IMMEDIATE CASE WHEN EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS
                                    WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = 'queuety_schedules') THEN $$
    ALTER TABLE queuety_schedules DROP PRIMARY KEY$$ ELSE 'SET @skipped = TRUE' END;
ALTER TABLE queuety_schedules ADD PRIMARY KEY (name, kind);

-- Each handler's cron goes on after the instant up to which it had ticked, and keeps its last tick and job.
EXECUTE IMMEDIATE CASE WHEN @copying THEN $$
    INSERT INTO queuety_schedules (name, kind, cron, zone, handler, next_tick, last_tick, last_job)
    SELECT l.name, 'HANDLER', STRINGDECODE(REGEXP_SUBSTR(l.declaration, '"cron":"([^"]*)","zone":"([^"]*)"', 1, 1, '', 1)),
           REGEXP_SUBSTR(l.declaration, '"cron":"([^"]*)","zone":"([^"]*)"', 1, 1, '', 2),
           l.name, l.cron_tick + 1, COALESCE(s.last_tick, 0), COALESCE(s.last_job, 0)
    FROM queuety_limits l LEFT JOIN queuety_schedules s ON s.name = CONCAT(l.name, ' ')
    WHERE l.declaration LIKE '%"cron":"%'
      AND NOT EXISTS (SELECT 1 FROM queuety_schedules done WHERE done.name = l.name AND done.kind = 'HANDLER')$$ ELSE 'SET @skipped = TRUE' END;

-- Those had been kept under the handler's name and a space.
DELETE FROM queuety_schedules WHERE next_tick = 9223372036854775807;

DROP TABLE IF EXISTS queuety_logs_v2;
DROP TABLE queuety_ledgers_v2;

CREATE INDEX IF NOT EXISTS queuety_logs_finished ON queuety_logs (limit_name, finished_at);
CREATE INDEX IF NOT EXISTS queuety_logs_under_way ON queuety_logs (limit_name, under_way_at);
CREATE INDEX IF NOT EXISTS queuety_logs_key_finished ON queuety_logs (key_hash, finished_at);
CREATE INDEX IF NOT EXISTS queuety_logs_key_under_way ON queuety_logs (key_hash, under_way_at);

DROP INDEX IF EXISTS queuety_jobs_tag;
DROP INDEX IF EXISTS queuety_jobs_batch;
CREATE INDEX queuety_jobs_tag ON queuety_jobs (tag);
CREATE INDEX queuety_jobs_batch ON queuety_jobs (batch_id, id);

ALTER TABLE queuety_links DROP COLUMN IF EXISTS lane;

ALTER TABLE queuety_limits DROP COLUMN IF EXISTS longest_window, cron_tick;
-- The longest window among its keys' plans, or 0 if none has a plan.
ALTER TABLE queuety_limits ADD COLUMN IF NOT EXISTS longest_plan BIGINT NOT NULL DEFAULT 0;
-- Every claim that is admitted under this row's lock from now on bears a later instant.
ALTER TABLE queuety_limits ADD COLUMN IF NOT EXISTS sealed_at BIGINT NOT NULL DEFAULT 0;
-- How often that promise was taken back, since the clock had stepped back.
ALTER TABLE queuety_limits ADD COLUMN IF NOT EXISTS seal_breaks BIGINT NOT NULL DEFAULT 0;
-- The numbers of its units that are registered, a line for each.
ALTER TABLE queuety_limits ADD COLUMN IF NOT EXISTS registered_units VARCHAR;
-- Between these two instants, queuety_usage has the sums of its log.
ALTER TABLE queuety_limits ADD COLUMN IF NOT EXISTS summed_from BIGINT NOT NULL DEFAULT 0;
ALTER TABLE queuety_limits ADD COLUMN IF NOT EXISTS summed_until BIGINT NOT NULL DEFAULT 0;

-- The numbers of its units that a key has registered, a line for each. What its calls and runs have taught, as JSON, and when.
ALTER TABLE queuety_keys ADD COLUMN IF NOT EXISTS plan_units VARCHAR;
ALTER TABLE queuety_keys ADD COLUMN IF NOT EXISTS learned VARCHAR;
ALTER TABLE queuety_keys ADD COLUMN IF NOT EXISTS learned_at BIGINT NOT NULL DEFAULT 0;
-- Until when its budget's two events have been published, and the cost that the budget has last held back.
ALTER TABLE queuety_keys ADD COLUMN IF NOT EXISTS warned_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE queuety_keys ADD COLUMN IF NOT EXISTS held_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE queuety_keys ADD COLUMN IF NOT EXISTS held_cost BIGINT NOT NULL DEFAULT 0;

UPDATE queuety_limits l
SET longest_plan = (SELECT COALESCE(MAX(plan_window), 0) FROM queuety_keys k WHERE k.name = l.name),
    keys_until = (SELECT COALESCE(MAX(GREATEST(k.paused_until, resets_at, awaited_until)), 0) FROM queuety_keys k WHERE k.name = l.name)
WHERE name > '';

DROP TABLE IF EXISTS queuety_jobs_v2;
