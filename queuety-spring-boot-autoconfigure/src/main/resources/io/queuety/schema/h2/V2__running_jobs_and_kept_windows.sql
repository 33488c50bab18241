-- How many of its attempts were lost with their worker.
ALTER TABLE queuety_jobs ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;

-- The windows that jobs have carried lately. Retention keeps the log that they count.
CREATE TABLE queuety_windows (
    name          VARCHAR_CASESENSITIVE NOT NULL,
    window_length BIGINT NOT NULL,
    needed_until  BIGINT NOT NULL,
    PRIMARY KEY (name, window_length)
);
