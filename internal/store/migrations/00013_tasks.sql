-- +goose Up
CREATE TABLE task_messages (
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    id         TEXT NOT NULL,
    namespace  TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    message    BYTEA NOT NULL,
    PRIMARY KEY (run_id, id)
);

CREATE TABLE subscriptions (
    run_id    TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    id        TEXT NOT NULL,
    namespace TEXT NOT NULL,
    config    BYTEA NOT NULL,
    sealed    BOOLEAN NOT NULL,
    told      TEXT NOT NULL,
    seen      BIGINT NOT NULL,
    failures  BIGINT NOT NULL,
    -- A replica claims a row by moving this into the future.
    due_at    BIGINT NOT NULL,
    finished  BOOLEAN NOT NULL,
    PRIMARY KEY (run_id, id)
);
CREATE INDEX due_subscriptions ON subscriptions (due_at) WHERE NOT finished;
