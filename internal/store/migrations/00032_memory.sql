-- +goose Up
-- Holding a space's row keeps other writers out. Its run_id is empty unless it ends with a run.
CREATE TABLE memory_spaces (
    namespace TEXT NOT NULL,
    space     TEXT NOT NULL,
    run_id    TEXT NOT NULL,
    entries   BIGINT NOT NULL,
    bytes     BIGINT NOT NULL,
    retired   BIGINT NOT NULL,
    PRIMARY KEY (namespace, space)
);
CREATE INDEX memory_spaces_of_runs ON memory_spaces (run_id) WHERE run_id <> '';

CREATE TABLE memory_entries (
    namespace TEXT NOT NULL,
    space     TEXT NOT NULL,
    key       TEXT NOT NULL,
    version   BIGINT NOT NULL,
    expires   BIGINT,
    exact_key BYTEA NOT NULL,
    value     BYTEA NOT NULL,
    PRIMARY KEY (namespace, space, key),
    FOREIGN KEY (namespace, space) REFERENCES memory_spaces (namespace, space) ON DELETE CASCADE
);
CREATE INDEX expiring_memory ON memory_entries (namespace, space, expires) WHERE expires IS NOT NULL;

-- The result of each write of an open run, for a worker that repeats it.
CREATE TABLE memory_writes (
    run_id  TEXT NOT NULL,
    attempt TEXT NOT NULL,
    result  BYTEA NOT NULL,
    PRIMARY KEY (run_id, attempt)
);
