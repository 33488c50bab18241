-- Queuety's tables. Instants are microseconds since 1970 on the database's clock, and lengths of time are
-- microseconds. There are no foreign keys: a dispatch must lock no row that another transaction needs.

CREATE TABLE queuety_jobs (
    id            BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    -- A hash of what decides whether a job may start: handler, queue, priority, own limit, and whether it has a key.
    lane          BIGINT NOT NULL,
    run_at        BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    cost          BIGINT NOT NULL,
    -- The limit set at dispatch, or 0.
    limit_max     BIGINT NOT NULL DEFAULT 0,
    limit_window  BIGINT NOT NULL DEFAULT 0,
    -- The current claim: its lease, and what limits must know of the run before it ends.
    worker_id     BIGINT,
    claimed_at    BIGINT,
    started_at    BIGINT,
    reported_cost BIGINT,
    finished_at   BIGINT,
    -- How often the job was claimed, and so the current claim's token.
    claims        INTEGER NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    -- 0 leaves it to the handler.
    max_attempts  INTEGER NOT NULL DEFAULT 0,
    deferrals     INTEGER NOT NULL DEFAULT 0,
    -- 0 is LOW and 3 is URGENT.
    priority      SMALLINT NOT NULL,
    -- The claim may not have started, so a lapsed lease uses no attempt.
    prefetched    BOOLEAN NOT NULL DEFAULT FALSE,
    -- Not a job, but an open permit of tryAcquire.
    permit        BOOLEAN NOT NULL DEFAULT FALSE,
    -- The job has a row in queuety_uniques that goes when it starts.
    is_unique     BOOLEAN NOT NULL DEFAULT FALSE,
    status        VARCHAR(10) NOT NULL DEFAULT 'PENDING',
    handler       VARCHAR(100) NOT NULL,
    -- Empty where the dispatching process did not know the handler's queue.
    queue         VARCHAR(100) NOT NULL,
    -- Empty for a job without a key.
    job_key       VARCHAR(255) NOT NULL DEFAULT '',
    tag           VARCHAR(255),
    trace         TEXT,
    error         TEXT,
    payload       MEDIUMTEXT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE INDEX queuety_jobs_due ON queuety_jobs (status, lane, run_at, id);
CREATE INDEX queuety_jobs_due_by_key ON queuety_jobs (status, lane, job_key, run_at, id);
CREATE INDEX queuety_jobs_finished ON queuety_jobs (status, finished_at);
CREATE INDEX queuety_jobs_tag ON queuety_jobs (tag);

-- One row for each claim that ran. Limits count these.
CREATE TABLE queuety_logs (
    job_id       BIGINT NOT NULL,
    started_at   BIGINT NOT NULL,
    -- Where a window starts that counts from the start: just after started_at, once the handler is under way.
    under_way_at BIGINT NOT NULL,
    finished_at  BIGINT NOT NULL,
    cost         BIGINT NOT NULL,
    -- A hash of handler and key; null without a key.
    key_hash     BIGINT,
    claim        INTEGER NOT NULL,
    attempt      INTEGER NOT NULL,
    outcome      VARCHAR(11) NOT NULL,
    handler      VARCHAR(100) NOT NULL,
    job_key      VARCHAR(255) NOT NULL,
    error        TEXT,
    PRIMARY KEY (job_id, claim)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE INDEX queuety_logs_finished ON queuety_logs (handler, finished_at);
CREATE INDEX queuety_logs_under_way ON queuety_logs (handler, under_way_at);
CREATE INDEX queuety_logs_key_finished ON queuety_logs (key_hash, finished_at);
CREATE INDEX queuety_logs_key_under_way ON queuety_logs (key_hash, under_way_at);

-- One row for each handler and named limit. Admission locks it.
CREATE TABLE queuety_limits (
    name              VARCHAR(100) NOT NULL PRIMARY KEY,
    -- Grows with each change, so that a worker sees from one sum whether what it knows is current.
    revision          BIGINT NOT NULL DEFAULT 1,
    declaration       TEXT,
    -- When the worker that declared it started, which names that worker; 0 for a process without one.
    declared_by       BIGINT NOT NULL DEFAULT 0,
    registered_max    BIGINT NOT NULL DEFAULT 0,
    registered_window BIGINT NOT NULL DEFAULT 0,
    paused_until      BIGINT NOT NULL DEFAULT 0,
    -- Until when one of its keys has a plan or a pause.
    keys_until        BIGINT NOT NULL DEFAULT 0,
    -- The longest window that a key's plan or a job's own limit has used, which retention must keep.
    longest_window    BIGINT NOT NULL DEFAULT 0,
    -- Orders handlers that share a limit: the lowest is next.
    turn              BIGINT NOT NULL DEFAULT 0,
    cron_tick         BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- A key's plan, pause and pace. A row goes when it says nothing any more. The empty key holds a shared pace.
CREATE TABLE queuety_keys (
    name         VARCHAR(100) NOT NULL,
    job_key      VARCHAR(255) NOT NULL,
    plan_max     BIGINT NOT NULL DEFAULT 0,
    plan_window  BIGINT NOT NULL DEFAULT 0,
    paused_until BIGINT NOT NULL DEFAULT 0,
    paced_at     BIGINT NOT NULL DEFAULT 0,
    paced_amount BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (name, job_key)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

-- One lease for each process that holds claims.
CREATE TABLE queuety_workers (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    started_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    description MEDIUMTEXT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE queuety_uniques (
    -- A hash of handler and unique id.
    fingerprint VARCHAR(64) NOT NULL PRIMARY KEY,
    job_id      BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE INDEX queuety_uniques_job ON queuety_uniques (job_id);
