-- +goose Up
CREATE TABLE sends (
    namespace  TEXT NOT NULL,
    operation  TEXT NOT NULL,
    attempt    BIGINT NOT NULL,
    turn       BIGINT NOT NULL,
    run_id     TEXT NOT NULL,
    closed     BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    delivery   BYTEA NOT NULL,
    PRIMARY KEY (namespace, operation, attempt, turn)
);
