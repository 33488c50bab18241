-- How many of its attempts were lost with their worker.
ALTER TABLE queuety_jobs ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;

-- The windows that jobs have carried lately. Retention keeps the log that they count.
CREATE TABLE queuety_windows (
    name          VARCHAR_CASESENSITIVE NOT NULL,
    window_length BIGINT NOT NULL,
    needed_until  BIGINT NOT NULL,
    PRIMARY KEY (name, window_length)
);


-- H2 rebuilds a table to add a column, and with IGNORECASE=TRUE a VARCHAR_CASESENSITIVE then ignores case. A domain does not.
CREATE DOMAIN queuety_name AS VARCHAR_CASESENSITIVE;
ALTER TABLE queuety_jobs ALTER COLUMN status SET DATA TYPE queuety_name;
ALTER TABLE queuety_jobs ALTER COLUMN handler SET DATA TYPE queuety_name;
ALTER TABLE queuety_jobs ALTER COLUMN queue SET DATA TYPE queuety_name;
ALTER TABLE queuety_jobs ALTER COLUMN job_key SET DATA TYPE queuety_name;
ALTER TABLE queuety_jobs ALTER COLUMN tag SET DATA TYPE queuety_name;
