-- The columns that db-scheduler reads and writes. Priorities are off, so they get no index.
CREATE TABLE scheduled_tasks (
    task_name            VARCHAR(100) NOT NULL,
    task_instance        VARCHAR(100) NOT NULL,
    execution_time       DATETIME(6) NOT NULL,
    version              BIGINT NOT NULL,
    picked               BOOLEAN NOT NULL,
    picked_by            VARCHAR(50),
    last_heartbeat       DATETIME(6),
    last_success         DATETIME(6),
    last_failure         DATETIME(6),
    consecutive_failures INTEGER,
    task_data            BLOB,
    PRIMARY KEY (task_name, task_instance)
) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
CREATE INDEX scheduled_tasks_due ON scheduled_tasks (execution_time);
CREATE INDEX scheduled_tasks_heartbeat ON scheduled_tasks (last_heartbeat);
