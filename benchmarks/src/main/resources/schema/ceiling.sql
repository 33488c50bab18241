CREATE TABLE jobs (
    id      BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    status  TEXT NOT NULL DEFAULT 'PENDING',
    payload BIGINT NOT NULL
);
CREATE INDEX jobs_pending ON jobs (id) WHERE status = 'PENDING';

CREATE TABLE logs (
    job_id      BIGINT NOT NULL,
    finished_at TIMESTAMPTZ NOT NULL
);
