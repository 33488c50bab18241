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

-- How many of its attempts were lost with their worker. By itself, this does not copy the table.
ALTER TABLE queuety_jobs ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
