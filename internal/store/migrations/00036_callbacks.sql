-- +goose Up
-- A row is deleted once its run's end has been told.
CREATE TABLE callbacks (
    run_id    TEXT NOT NULL PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    namespace TEXT NOT NULL,
    url       BYTEA NOT NULL,
    seen      BIGINT NOT NULL DEFAULT 0,
    trying    TEXT NOT NULL DEFAULT '',
    failures  BIGINT NOT NULL DEFAULT 0,
    -- A replica claims a row by moving this into the future.
    due_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX due_callbacks ON callbacks (due_at);
