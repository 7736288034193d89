-- +goose Up
CREATE TABLE flows (
    namespace       TEXT NOT NULL,
    name            TEXT NOT NULL,
    -- Versions below first_version are deleted. The row stays, so that no number is used twice.
    first_version   BIGINT NOT NULL DEFAULT 1,
    last_version    BIGINT NOT NULL DEFAULT 0,
    current_version BIGINT,
    PRIMARY KEY (namespace, name)
);

CREATE TABLE flow_versions (
    namespace  TEXT NOT NULL,
    name       TEXT NOT NULL,
    version    BIGINT NOT NULL,
    caller     BYTEA NOT NULL,
    digest     TEXT NOT NULL,
    source     BYTEA NOT NULL,
    compiled   BYTEA NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (namespace, name, version)
);
CREATE INDEX flow_versions_by_digest ON flow_versions (namespace, name, digest);
