-- Workers of the release before go on working on these tables. They name indexes, so every index keeps its name.

-- The windows that jobs have carried lately. Retention keeps the log that they count.
CREATE TABLE IF NOT EXISTS queuety_windows (
    name          VARCHAR(100) NOT NULL,
    window_length BIGINT NOT NULL,
    needed_until  BIGINT NOT NULL,
    PRIMARY KEY (name, window_length)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE IF NOT EXISTS queuety_batches (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name        VARCHAR(255),
    created_at  BIGINT NOT NULL,
    finished_at BIGINT,
    cancelled   BOOLEAN NOT NULL DEFAULT FALSE,
    succeeded   BOOLEAN NOT NULL DEFAULT FALSE,
    -- Each callback, until its job is made.
    on_success  MEDIUMTEXT,
    on_failure  MEDIUMTEXT,
    on_finish   MEDIUMTEXT,
    INDEX queuety_batches_name (name, id),
    INDEX queuety_batches_finished (finished_at)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The batches that have not finished. Adding a job shares a row's lock, and finishing its batch takes it alone.
CREATE TABLE IF NOT EXISTS queuety_open_batches (
    batch_id BIGINT NOT NULL PRIMARY KEY
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Which job waits for which. Until all have completed, the job is in the lane -1.
CREATE TABLE IF NOT EXISTS queuety_links (
    before_id BIGINT NOT NULL,
    job_id    BIGINT NOT NULL,
    -- The job's own lane.
    lane      BIGINT NOT NULL,
    ordinal   INTEGER NOT NULL,
    -- It had already completed at the dispatch.
    met       BOOLEAN NOT NULL,
    PRIMARY KEY (before_id, job_id),
    INDEX queuety_links_job (job_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE IF NOT EXISTS queuety_steps (
    job_id     BIGINT NOT NULL,
    name       VARCHAR(255) NOT NULL,
    saved_at   BIGINT NOT NULL,
    step_value MEDIUMTEXT NOT NULL,
    PRIMARY KEY (job_id, name)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Schedules that were set at run time. A handler's own cron has a row that never comes due, for its last tick.
CREATE TABLE IF NOT EXISTS queuety_schedules (
    name      VARCHAR(255) NOT NULL PRIMARY KEY,
    cron      VARCHAR(255) NOT NULL,
    zone      VARCHAR(255) NOT NULL,
    handler   VARCHAR(255) NOT NULL,
    next_tick BIGINT NOT NULL,
    -- The last tick that made a job, and that job.
    last_tick BIGINT NOT NULL DEFAULT 0,
    last_job  BIGINT NOT NULL DEFAULT 0,
    job       MEDIUMTEXT NOT NULL,
    INDEX queuety_schedules_due (next_tick)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- What later dispatches have given a debounced job, until it is written to the job's row. The last one counts.
CREATE TABLE IF NOT EXISTS queuety_replacements (
    id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    job_id     BIGINT NOT NULL,
    run_at     BIGINT NOT NULL,
    cost       BIGINT NOT NULL,
    costs      TEXT,
    attributes TEXT,
    payload    MEDIUMTEXT NOT NULL,
    INDEX queuety_replacements_job (job_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Apart from the job's row, which must not change under a transactional handler.
CREATE TABLE IF NOT EXISTS queuety_progress (
    job_id BIGINT NOT NULL PRIMARY KEY,
    done   BIGINT NOT NULL,
    total  BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- With the claim's time, a count can start after the entries of finished jobs that an open snapshot keeps.
ALTER TABLE queuety_jobs
    DROP INDEX queuety_jobs_finished,
    ADD INDEX queuety_jobs_finished (status, finished_at, claimed_at),
    ALGORITHM = INPLACE, LOCK = NONE;

-- By themselves, new columns do not copy the table.
ALTER TABLE queuety_jobs
    -- How many of its attempts were lost with their worker.
    ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0,
    -- The limits that the job names, and its cost in each unit, a line each.
    ADD COLUMN limit_names TEXT,
    ADD COLUMN costs TEXT,
    -- The job's batch. A callback has its batch's id negated.
    ADD COLUMN batch_id BIGINT,
    -- The job was aborted while it ran, so it is cancelled unless it completes.
    ADD COLUMN aborted BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN result MEDIUMTEXT,
    -- Its attributes, as JSON.
    ADD COLUMN attributes TEXT,
    -- Its own expireAfter, and its first due time once run_at has moved on.
    ADD COLUMN expire_after BIGINT,
    ADD COLUMN first_due_at BIGINT,
    -- How long after its dispatch later ones may put it off.
    ADD COLUMN debounce BIGINT,
    -- A hash of handler and key, if the handler is ordered. It is negated once the job has finished, which takes it out of the way.
    ADD COLUMN line BIGINT,
    -- The handler of a job that uses what V1 does not know. While it waits, its handler column is empty, so that no worker of V1 starts it.
    ADD COLUMN guarded_handler VARCHAR(100);

ALTER TABLE queuety_keys
    -- What the provider has last said of its quota, and which runs its answers have counted.
    ADD COLUMN remaining BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN resets_at BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN asked_at BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN answered_at BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN counted_from BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN credit BIGINT NOT NULL DEFAULT 0,
    -- A breaker's failed runs in a row.
    ADD COLUMN failures INTEGER NOT NULL DEFAULT 0,
    ADD COLUMN failed_at BIGINT NOT NULL DEFAULT 0,
    -- The room that callers of acquire are waiting for.
    ADD COLUMN awaited_runs BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN awaited_cost BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN awaited_until BIGINT NOT NULL DEFAULT 0;

ALTER TABLE queuety_jobs ADD INDEX queuety_jobs_batch (batch_id), ADD INDEX queuety_jobs_line (line), ALGORITHM = INPLACE, LOCK = NONE;
