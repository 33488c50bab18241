-- Workers of the release before go on working on these tables. They name indexes, so every index keeps its name.

-- The windows that jobs have carried lately. Retention keeps the log that they count.
CREATE TABLE IF NOT EXISTS queuety_windows (
    name          VARCHAR(100) NOT NULL,
    window_length BIGINT NOT NULL,
    needed_until  BIGINT NOT NULL,
    PRIMARY KEY (name, window_length)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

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
    -- The handler of a job with either. While that waits, its handler column is empty, so that no worker of V1 starts it.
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
