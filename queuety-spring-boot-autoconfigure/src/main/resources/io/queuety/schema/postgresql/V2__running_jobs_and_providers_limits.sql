-- Workers of the release before go on working on these tables.

-- Every statement on queuety_jobs waits behind this script, so it gives up soon if a long transaction is in its way.
SET LOCAL lock_timeout = '2s';

ALTER TABLE queuety_jobs
    -- How many of its attempts were lost with their worker.
    ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0,
    -- The limits that the job names, and its cost in each unit, a line each.
    ADD COLUMN limit_names TEXT,
    ADD COLUMN costs TEXT,
    -- The handler of a job with either. While that waits, its handler column is empty, so that no worker of V1 starts it.
    ADD COLUMN guarded_handler TEXT COLLATE "C";

-- A worker may hold this table and wait for that one. Giving up at once, to be tried again, avoids the deadlock.
SET LOCAL lock_timeout = '100ms';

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

-- With the claim's time, a count can start after the entries of finished jobs that an open snapshot keeps.
DROP INDEX queuety_jobs_running;
CREATE INDEX queuety_jobs_running ON queuety_jobs (handler, claimed_at) WHERE status = 'PROCESSING';

-- The windows that jobs have carried lately. Retention keeps the log that they count.
CREATE TABLE queuety_windows (
    name          TEXT COLLATE "C" NOT NULL,
    window_length BIGINT NOT NULL,
    needed_until  BIGINT NOT NULL,
    PRIMARY KEY (name, window_length)
);
