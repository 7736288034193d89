-- +goose Up
CREATE TABLE sends (
    namespace  TEXT NOT NULL,
    operation  TEXT NOT NULL,
    attempt    BIGINT NOT NULL,
    caller     BYTEA NOT NULL,
    run_id     TEXT NOT NULL,
    message_id BYTEA NOT NULL,
    agent      BYTEA NOT NULL,
    instance   BYTEA NOT NULL,
    task_id    BYTEA NOT NULL,
    closed     BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (namespace, operation, attempt)
);
