-- +goose Up
-- A cleared route keeps its row, so that other processes learn of it.
CREATE TABLE routes (
    namespace TEXT NOT NULL,
    skill     TEXT NOT NULL,
    route     BYTEA NOT NULL,
    revision  BIGINT NOT NULL,
    PRIMARY KEY (namespace, skill)
);
CREATE INDEX routes_by_revision ON routes (revision);
