-- Workers of the release before go on working on these tables.

-- Every statement on queuety_jobs waits behind this script, so it gives up soon if a long transaction is in its way.
SET LOCAL lock_timeout = '2s';

-- How many of its attempts were lost with their worker.
ALTER TABLE queuety_jobs ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;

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
