-- A job's row is written once, where the job stands is in a narrow row beside it, and limits count ledgers.
-- No process of an earlier release can work on these tables afterwards.
--
-- This database cannot roll a change of its tables back. So each step runs only if it has yet to, and a script that was
-- cut off can be run again. The table queuety_jobs is away until the last step, so nothing works on half of the data.

SET @now = TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)), @holders = NULL;
SET @untouched = EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'queuety_workers');
SET @step = IF(@untouched, '
    SELECT GROUP_CONCAT(JSON_UNQUOTE(JSON_EXTRACT(description, ''$.name'')) SEPARATOR '' and '') INTO @holders
    FROM queuety_workers WHERE expires_at > @now LIMIT 1', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- Outside a stored program, a setting that is refused is the only way to fail with a message.
SET SESSION sql_mode = IF(@holders IS NULL, @@SESSION.sql_mode,
    CONCAT('Stop the workers of the earlier release of Queuety first. These still hold a lease: ', @holders));

SET @step = IF(@untouched AND @holders IS NULL, '
    RENAME TABLE queuety_workers TO queuety_leases, queuety_jobs TO queuety_jobs_v2, queuety_logs TO queuety_logs_v2', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @begun = EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'queuety_jobs_v2');
SET @copying = EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'queuety_logs_v2');

-- All leases have lapsed, so the first worker rescues the jobs that were running.
SET @step = IF(@begun, '
    DELETE FROM queuety_leases WHERE id > 0', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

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
    status        VARCHAR(10) NOT NULL DEFAULT 'PENDING',
    -- What it waits for besides its time and its limits: PREREQUISITES, or nothing.
    blocked_by    VARCHAR(16) NOT NULL DEFAULT '',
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
    handler       VARCHAR(100) NOT NULL,
    -- Its key in its handler's own limit.
    job_key       VARCHAR(255) NOT NULL DEFAULT '',
    -- All of its keys as one text, which is that key if it has no other. A lane's jobs with the same set start in order.
    key_set       VARCHAR(700) NOT NULL DEFAULT '',
    costs         TEXT,
    error         TEXT,
    PRIMARY KEY (id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

SET @step = IF(@copying AND NOT EXISTS (SELECT 1 FROM queuety_states), '
    INSERT INTO queuety_states (id, lane, run_at, first_due_at, order_key, batch_id, callback, lease_id, claimed_at, admitted_at,
                                started_at, reported_cost, finished_at, cost, expire_after, claims, attempts, deferrals, crashes,
                                prefetched, status, blocked_by, aborted, dropped, retried, is_unique, handler, job_key, key_set, costs, error)
    SELECT id, CASE WHEN lane = -1 THEN (SELECT COALESCE(MIN(l.lane), 0) FROM queuety_links l WHERE l.job_id = j.id) ELSE lane END,
           run_at, first_due_at,
           CASE WHEN lane = -1 THEN
               CAST(CONV(LEFT(SHA2(CONCAT(CAST(COALESCE(guarded_handler, handler) AS BINARY), CHAR(0), CAST(job_key AS BINARY)), 256), 16), 16, 10) AS UNSIGNED) & 9223372036854775807
           ELSE ABS(line) END,
           ABS(batch_id), COALESCE(batch_id < 0, FALSE), worker_id,
           CASE WHEN worker_id IS NOT NULL THEN claimed_at END, CASE WHEN worker_id IS NOT NULL THEN 0 END,
           CASE WHEN worker_id IS NOT NULL THEN started_at END, CASE WHEN worker_id IS NOT NULL THEN reported_cost END,
           finished_at, cost, expire_after, claims, attempts, deferrals, crashes, prefetched, status,
           CASE WHEN lane = -1 THEN ''PREREQUISITES'' ELSE '''' END, aborted, lane = -1 AND status = ''CANCELLED'' AND error IS NOT NULL,
           claims > attempts, is_unique, COALESCE(guarded_handler, handler), job_key, job_key, costs, error
    FROM queuety_jobs_v2 j WHERE status <> ''COMPLETED'' AND NOT permit', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(NOT EXISTS (SELECT 1 FROM information_schema.statistics
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_states' AND index_name = 'queuety_states_due'), '
    ALTER TABLE queuety_states
        ADD INDEX queuety_states_due (status, blocked_by, lane, run_at, id),
        ADD INDEX queuety_states_due_by_key (status, blocked_by, lane, key_set, run_at, id, key_share),
        ADD INDEX queuety_states_running (handler, admitted_at),
        ADD INDEX queuety_states_finished (finished_at),
        ADD INDEX queuety_states_batch (batch_id),
        ADD INDEX queuety_states_order (order_key, finished_at, id)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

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
    costs         TEXT,
    limit_name    VARCHAR(100) NOT NULL,
    -- Empty for the plain cost.
    unit          VARCHAR(100) NOT NULL,
    job_key       VARCHAR(255) NOT NULL,
    PRIMARY KEY (limit_name, admitted_at, job_id, claim, unit)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- The sums of each key's runs under a limit with keep-usage, for each quarter of an hour, UTC day and UTC month that is over.
CREATE TABLE IF NOT EXISTS queuety_usage (
    starts_at      BIGINT NOT NULL,
    -- How many log rows it sums.
    entries        BIGINT NOT NULL,
    runs           BIGINT NOT NULL,
    estimated_runs BIGINT NOT NULL,
    limit_name     VARCHAR(100) NOT NULL,
    -- QUARTER, DAY or MONTH.
    span           VARCHAR(7) NOT NULL,
    job_key        VARCHAR(255) NOT NULL,
    costs          TEXT,
    PRIMARY KEY (limit_name, span, starts_at, job_key)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- The unique or debounced id that a job was dispatched with. It stays when the job lets go of that id.
CREATE TABLE IF NOT EXISTS queuety_fingerprints (
    job_id        BIGINT NOT NULL PRIMARY KEY,
    fingerprint   VARCHAR(64) NOT NULL,
    -- The later job with this debounced id that has started, or 0.
    superseded_by BIGINT NOT NULL DEFAULT 0,
    INDEX queuety_fingerprints_id (fingerprint, superseded_by)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

SET @step = IF(@copying AND NOT EXISTS (SELECT 1 FROM queuety_fingerprints), '
    INSERT INTO queuety_fingerprints (job_id, fingerprint)
    SELECT job_id, fingerprint FROM queuety_uniques u JOIN queuety_states s ON s.id = u.job_id', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- The jobs that a batch waits for though they do not belong to it, since one of its requests was their duplicate.
CREATE TABLE IF NOT EXISTS queuety_twins (
    id       BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    batch_id BIGINT NOT NULL,
    job_id   BIGINT NOT NULL,
    INDEX queuety_twins_batch (batch_id),
    INDEX queuety_twins_job (job_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- What a job's runs have added to batches: a hash of each batch and request, and the job that it came to.
CREATE TABLE IF NOT EXISTS queuety_additions (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    job_id      BIGINT NOT NULL,
    -- Set where a bulk run has added it. The job is then the first of that run.
    bulk_run    BIGINT,
    added_id    BIGINT NOT NULL,
    fingerprint VARCHAR(64) NOT NULL,
    INDEX queuety_additions_job (job_id),
    INDEX queuety_additions_run (bulk_run)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- The failures that listeners have yet to hear of.
CREATE TABLE IF NOT EXISTS queuety_failures (
    id     BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    job_id BIGINT NOT NULL,
    -- When any process may publish it.
    due_at BIGINT NOT NULL,
    tries  INTEGER NOT NULL DEFAULT 0
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- One row for each name that has been signalled.
CREATE TABLE IF NOT EXISTS queuety_signals (
    name         VARCHAR(255) NOT NULL PRIMARY KEY,
    -- When every job that was waiting for it had been woken, or 0 until then.
    delivered_at BIGINT NOT NULL DEFAULT 0,
    signal_value MEDIUMTEXT NOT NULL,
    INDEX queuety_signals_delivered (delivered_at)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- One row for each await or sleep that a job has begun.
CREATE TABLE IF NOT EXISTS queuety_waits (
    job_id       BIGINT NOT NULL,
    ends_at      BIGINT NOT NULL,
    ended        BOOLEAN NOT NULL DEFAULT FALSE,
    -- SIGNAL or SLEEP. Each kind has names of its own.
    kind         VARCHAR(32) NOT NULL,
    name         VARCHAR(255) NOT NULL,
    -- A copy of the signal that ended it, since the job may outlive the signal.
    signal_value MEDIUMTEXT,
    PRIMARY KEY (job_id, kind, name),
    INDEX queuety_waits_name (name, kind, ended, job_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- The jobs that are to be deleted, until that is done. A running job waits here for its end.
CREATE TABLE IF NOT EXISTS queuety_deletions (
    job_id   BIGINT NOT NULL PRIMARY KEY,
    batch_id BIGINT,
    INDEX queuety_deletions_batch (batch_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- A job that had not completed was deleted, so the batch cannot succeed.
SET @step = IF(@begun AND NOT EXISTS (SELECT 1 FROM information_schema.columns
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_batches' AND column_name = 'incomplete'), '
    ALTER TABLE queuety_batches ADD COLUMN incomplete BOOLEAN NOT NULL DEFAULT FALSE', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

CREATE TABLE IF NOT EXISTS queuety_results (
    job_id BIGINT NOT NULL PRIMARY KEY,
    result MEDIUMTEXT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

SET @step = IF(@copying AND NOT EXISTS (SELECT 1 FROM queuety_results), '
    INSERT INTO queuety_results SELECT id, result FROM queuety_jobs_v2 WHERE result IS NOT NULL AND status = ''COMPLETED''', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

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
    outcome          VARCHAR(11) NOT NULL,
    limit_name       VARCHAR(100) NOT NULL,
    unit             VARCHAR(100) DEFAULT '',
    job_key          VARCHAR(255) NOT NULL,
    -- What it has used, a line for each unit.
    costs            TEXT,
    error            TEXT,
    PRIMARY KEY (job_id, claim, entry)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- A completed job needs its last log row, which retention may have removed. An open permit is lost, and counts.
SET @step = IF(@copying, '
    INSERT INTO queuety_logs_v2 (job_id, claim, attempt, handler, job_key, outcome, cost, started_at, under_way_at, finished_at)
    SELECT id, claims, attempts, handler, job_key, CASE WHEN permit THEN ''LOST'' ELSE ''COMPLETED'' END, COALESCE(reported_cost, cost),
           COALESCE(claimed_at, finished_at), COALESCE(started_at, finished_at, @now), COALESCE(finished_at, @now)
    FROM queuety_jobs_v2 j
    WHERE status = CASE WHEN permit THEN ''PROCESSING'' ELSE ''COMPLETED'' END
      AND NOT EXISTS (SELECT 1 FROM queuety_logs_v2 l WHERE l.job_id = j.id AND l.claim = j.claims)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- Which ledgers the rows of each name go to. A handler's limit with a unit had its rows under its name and a space, and
-- a named limit without a unit counted the rows of the handlers that name it.
CREATE TABLE IF NOT EXISTS queuety_ledgers_v2 (
    old_name VARCHAR(100) NOT NULL,
    entry    SMALLINT NOT NULL,
    name     VARCHAR(100) NOT NULL,
    unit     VARCHAR(100) NOT NULL,
    PRIMARY KEY (old_name, entry)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

SET @step = IF(@copying AND NOT EXISTS (SELECT 1 FROM queuety_ledgers_v2), '
    INSERT INTO queuety_ledgers_v2 (old_name, name, unit, entry)
    WITH limits AS (
        SELECT name, declaration, COALESCE(JSON_CONTAINS_PATH(declaration, ''one'', ''$.handler''), 0) AS is_handler,
               CONVERT(JSON_UNQUOTE(JSON_EXTRACT(declaration, ''$.rate.unit'')) USING utf8mb4) COLLATE utf8mb4_nopad_bin AS unit
        FROM queuety_limits)
    SELECT name, name, CASE WHEN is_handler THEN '''' ELSE COALESCE(unit, '''') END, 0 FROM limits
    UNION ALL
    SELECT CONCAT(LEFT(name, 99), '' ''), name, unit, 0 FROM limits WHERE is_handler AND unit IS NOT NULL
    UNION ALL
    SELECT taker.name, named.name, '''', ROW_NUMBER() OVER (PARTITION BY taker.name ORDER BY named.name)
    FROM limits taker JOIN limits named ON taker.is_handler AND named.name <> taker.name
    WHERE (named.is_handler OR named.unit IS NULL)
      AND JSON_CONTAINS(taker.declaration, JSON_QUOTE(named.name), ''$.handler.limits'')', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@copying AND NOT EXISTS (SELECT 1 FROM queuety_logs), '
    INSERT INTO queuety_logs (job_id, claim, entry, attempt, limit_name, unit, job_key, key_hash, outcome, given_back, cost, error,
                              started_at, under_way_at, finished_at, job_due_at, job_completed_at, runs)
    SELECT l.job_id, l.claim, COALESCE(m.entry, 0), l.attempt, COALESCE(m.name, l.handler), COALESCE(m.unit, ''''), l.job_key,
           CASE WHEN CHAR_LENGTH(l.job_key) > 0 THEN
               CAST(CONV(LEFT(SHA2(CONCAT(CAST(COALESCE(m.name, l.handler) AS BINARY), CHAR(0), CAST(l.job_key AS BINARY)), 256), 16), 16, 10) AS UNSIGNED) & 9223372036854775807 END,
           CASE WHEN l.outcome = ''INTERRUPTED'' AND l.error LIKE ''It was aborted%'' THEN ''ABORTED'' ELSE l.outcome END,
           l.outcome IN (''FAILED'', ''DEFERRED''), l.cost, CASE WHEN COALESCE(m.entry, 0) = 0 THEN l.error END,
           l.started_at, l.under_way_at, l.finished_at,
           CASE WHEN COALESCE(m.entry, 0) = 0 THEN j.run_at END, CASE WHEN COALESCE(m.entry, 0) = 0 THEN j.finished_at END,
           CASE WHEN m.unit <> '''' AND m.old_name <> m.name THEN 0 ELSE 1 END
    FROM queuety_logs_v2 l
    LEFT JOIN queuety_ledgers_v2 m ON m.old_name = l.handler
    LEFT JOIN queuety_jobs_v2 j ON j.id = l.job_id AND j.claims = l.claim AND j.status = ''COMPLETED'' AND NOT j.permit
    WHERE m.name IS NOT NULL OR RIGHT(l.handler, 1) <> '' ''', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@begun AND NOT EXISTS (SELECT 1 FROM information_schema.statistics
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_logs' AND index_name = 'queuety_logs_finished'), '
    ALTER TABLE queuety_logs
        ADD INDEX queuety_logs_finished (limit_name, finished_at),
        ADD INDEX queuety_logs_under_way (limit_name, under_way_at),
        ADD INDEX queuety_logs_key_finished (key_hash, finished_at),
        ADD INDEX queuety_logs_key_under_way (key_hash, under_way_at)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- A run that was under way is lost too. Its own row follows when it is rescued.
SET @step = IF(@copying, '
    INSERT INTO queuety_logs (job_id, claim, entry, limit_name, job_key, key_hash, outcome, cost, started_at, under_way_at, finished_at)
    SELECT s.id, s.claims, m.entry, m.name, s.job_key,
           CASE WHEN CHAR_LENGTH(s.job_key) > 0 THEN CAST(CONV(LEFT(SHA2(CONCAT(CAST(m.name AS BINARY), CHAR(0), CAST(s.job_key AS BINARY)), 256), 16), 16, 10) AS UNSIGNED) & 9223372036854775807 END,
           ''LOST'', COALESCE(s.reported_cost, s.cost), s.claimed_at, COALESCE(s.started_at, @now), @now
    FROM queuety_states s JOIN queuety_ledgers_v2 m ON m.old_name = s.handler AND m.entry > 0
    WHERE s.status = ''PROCESSING'' AND NOT EXISTS (SELECT 1 FROM queuety_logs l WHERE l.job_id = s.id AND l.claim = s.claims)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

DROP TABLE IF EXISTS queuety_logs_v2;
DROP TABLE queuety_ledgers_v2;

SET @step = IF(@begun AND EXISTS (SELECT 1 FROM information_schema.columns
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_links' AND column_name = 'lane'), '
    ALTER TABLE queuety_links DROP COLUMN lane', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @old_limits = @begun AND EXISTS (SELECT 1 FROM information_schema.columns
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_limits' AND column_name = 'longest_window');
SET @step = IF(@old_limits, '
    INSERT INTO queuety_windows (name, window_length, needed_until)
    SELECT name, longest_window, @now + longest_window FROM queuety_limits l
    WHERE longest_window > 0 AND NOT EXISTS (SELECT 1 FROM queuety_windows w WHERE w.name = l.name AND w.window_length = l.longest_window)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- A schedule's kind is HANDLER for the cron of the handler of that name, or RUN_TIME. Each kind has names of its own. The
-- missed tick is the first that no worker could make a job for, and the job is null until a process that has the handler
-- has said what its ticks make.
SET @step = IF(@begun AND NOT EXISTS (SELECT 1 FROM information_schema.columns
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_schedules' AND column_name = 'kind'), '
    ALTER TABLE queuety_schedules
        ADD COLUMN kind VARCHAR(8) NOT NULL DEFAULT ''RUN_TIME'',
        ADD COLUMN missed_tick BIGINT,
        MODIFY COLUMN job MEDIUMTEXT,
        MODIFY COLUMN cron TEXT NOT NULL,
        DROP PRIMARY KEY,
        ADD PRIMARY KEY (name, kind)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@old_limits, '
    ALTER TABLE queuety_schedules ALTER COLUMN kind DROP DEFAULT', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- Each handler's cron goes on after the instant up to which it had ticked, and keeps its last tick and job.
SET @step = IF(@old_limits, '
    INSERT INTO queuety_schedules (name, kind, cron, zone, handler, next_tick, last_tick, last_job)
    SELECT l.name, ''HANDLER'', JSON_UNQUOTE(JSON_EXTRACT(l.declaration, ''$.handler.cron'')),
           JSON_UNQUOTE(JSON_EXTRACT(l.declaration, ''$.handler.zone'')),
           l.name, l.cron_tick + 1, COALESCE(s.last_tick, 0), COALESCE(s.last_job, 0)
    FROM queuety_limits l LEFT JOIN queuety_schedules s ON s.name = CONCAT(l.name, '' '')
    WHERE JSON_TYPE(JSON_EXTRACT(l.declaration, ''$.handler.cron'')) = ''STRING''
      AND NOT EXISTS (SELECT 1 FROM queuety_schedules done WHERE done.name = l.name AND done.kind = ''HANDLER'')', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- Those had been kept under the handler's name and a space.
SET @step = IF(@old_limits, '
    DELETE FROM queuety_schedules WHERE next_tick = 9223372036854775807', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- longest_plan is the longest window among its keys' plans, or 0 if none has a plan. Every claim that is admitted under
-- the row's lock from now on bears a later instant than sealed_at, and seal_breaks counts how often that promise was taken
-- back, since the clock had stepped back. Between summed_from and summed_until, queuety_usage has the sums of its log.
SET @step = IF(@old_limits, '
    ALTER TABLE queuety_limits
        DROP COLUMN longest_window,
        DROP COLUMN cron_tick,
        ADD COLUMN longest_plan BIGINT NOT NULL DEFAULT 0,
        ADD COLUMN sealed_at BIGINT NOT NULL DEFAULT 0,
        ADD COLUMN seal_breaks BIGINT NOT NULL DEFAULT 0,
        ADD COLUMN registered_units TEXT,
        ADD COLUMN summed_from BIGINT NOT NULL DEFAULT 0,
        ADD COLUMN summed_until BIGINT NOT NULL DEFAULT 0', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- The numbers of its units that a key has registered, a line for each. What its calls and runs have taught, as JSON, and when.
-- Until when its budget's two events have been published, and the cost that the budget has last held back.
SET @step = IF(@begun AND NOT EXISTS (SELECT 1 FROM information_schema.columns
                                      WHERE table_schema = DATABASE() AND table_name = 'queuety_keys' AND column_name = 'learned'), '
    ALTER TABLE queuety_keys ADD COLUMN plan_units TEXT, ADD COLUMN learned MEDIUMTEXT, ADD COLUMN learned_at BIGINT NOT NULL DEFAULT 0,
        ADD COLUMN warned_until BIGINT NOT NULL DEFAULT 0, ADD COLUMN held_until BIGINT NOT NULL DEFAULT 0, ADD COLUMN held_cost BIGINT NOT NULL DEFAULT 0', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@begun, '
    UPDATE queuety_limits l
    SET longest_plan = (SELECT COALESCE(MAX(plan_window), 0) FROM queuety_keys k WHERE k.name = l.name),
        keys_until = (SELECT COALESCE(MAX(GREATEST(k.paused_until, resets_at, awaited_until)), 0) FROM queuety_keys k WHERE k.name = l.name)
    WHERE name > ''''', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- What is left in a job's row is what its caller gave.
SET @step = IF(@begun AND EXISTS (SELECT 1 FROM information_schema.statistics
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_jobs_v2' AND index_name = 'queuety_jobs_due'), '
    ALTER TABLE queuety_jobs_v2
        DROP INDEX queuety_jobs_due, DROP INDEX queuety_jobs_due_by_key, DROP INDEX queuety_jobs_finished, DROP INDEX queuety_jobs_line', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@begun, '
    DELETE FROM queuety_jobs_v2 WHERE id > 0 AND permit', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

-- The batch that has made it, if it is a callback, and the id of the key that it was encrypted with at its dispatch.
SET @step = IF(@begun AND NOT EXISTS (SELECT 1 FROM information_schema.columns
                       WHERE table_schema = DATABASE() AND table_name = 'queuety_jobs_v2' AND column_name = 'callback_of'), '
    ALTER TABLE queuety_jobs_v2 ADD COLUMN callback_of BIGINT, ADD COLUMN encrypted_by VARCHAR(32)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@begun, '
    UPDATE queuety_jobs_v2
    SET handler = COALESCE(guarded_handler, handler), callback_of = CASE WHEN batch_id < 0 THEN -batch_id END,
        batch_id = CASE WHEN batch_id > 0 THEN batch_id END
    WHERE id > 0 AND (handler = '''' OR batch_id < 0)', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

SET @step = IF(@begun, '
    ALTER TABLE queuety_jobs_v2
        DROP COLUMN lane, DROP COLUMN run_at, DROP COLUMN first_due_at, DROP COLUMN line, DROP COLUMN worker_id,
        DROP COLUMN claimed_at, DROP COLUMN started_at, DROP COLUMN reported_cost, DROP COLUMN finished_at, DROP COLUMN claims,
        DROP COLUMN attempts, DROP COLUMN deferrals, DROP COLUMN crashes, DROP COLUMN prefetched, DROP COLUMN permit,
        DROP COLUMN status, DROP COLUMN aborted, DROP COLUMN error, DROP COLUMN result, DROP COLUMN guarded_handler,
        RENAME TO queuety_jobs', 'DO 0');
PREPARE step FROM @step; EXECUTE step;

DEALLOCATE PREPARE step;
