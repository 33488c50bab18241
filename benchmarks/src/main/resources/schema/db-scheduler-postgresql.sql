-- The columns that db-scheduler reads and writes. Priorities are off, so they get no index.
CREATE TABLE scheduled_tasks (
    task_name            TEXT COLLATE "C" NOT NULL,
    task_instance        TEXT COLLATE "C" NOT NULL,
    execution_time       TIMESTAMPTZ NOT NULL,
    version              BIGINT NOT NULL,
    picked               BOOLEAN NOT NULL,
    picked_by            TEXT,
    last_heartbeat       TIMESTAMPTZ,
    last_success         TIMESTAMPTZ,
    last_failure         TIMESTAMPTZ,
    consecutive_failures INTEGER,
    task_data            BYTEA,
    PRIMARY KEY (task_name, task_instance)
);
CREATE INDEX scheduled_tasks_due ON scheduled_tasks (execution_time);
CREATE INDEX scheduled_tasks_heartbeat ON scheduled_tasks (last_heartbeat);

-- Bucket4j's.
CREATE TABLE bucket (
    id    BIGINT PRIMARY KEY,
    state BYTEA
);
