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
ALTER TABLE queuety_keys ALTER COLUMN name SET DATA TYPE queuety_name;
ALTER TABLE queuety_keys ALTER COLUMN job_key SET DATA TYPE queuety_name;

ALTER TABLE queuety_jobs ADD (
    -- How many of its attempts were lost with their worker.
    crashes INTEGER NOT NULL DEFAULT 0,
    -- The limits that the job names, and its cost in each unit, a line each.
    limit_names VARCHAR,
    costs VARCHAR,
    -- The handler of a job with either. While that waits, its handler column is empty, so that no worker of V1 starts it.
    guarded_handler queuety_name
);

ALTER TABLE queuety_keys ADD (
    -- What the provider has last said of its quota, and which runs its answers have counted.
    remaining BIGINT NOT NULL DEFAULT 0,
    resets_at BIGINT NOT NULL DEFAULT 0,
    asked_at BIGINT NOT NULL DEFAULT 0,
    answered_at BIGINT NOT NULL DEFAULT 0,
    counted_from BIGINT NOT NULL DEFAULT 0,
    credit BIGINT NOT NULL DEFAULT 0,
    -- A breaker's failed runs in a row.
    failures INTEGER NOT NULL DEFAULT 0,
    failed_at BIGINT NOT NULL DEFAULT 0,
    -- The room that callers of acquire are waiting for.
    awaited_runs BIGINT NOT NULL DEFAULT 0,
    awaited_cost BIGINT NOT NULL DEFAULT 0,
    awaited_until BIGINT NOT NULL DEFAULT 0
);
