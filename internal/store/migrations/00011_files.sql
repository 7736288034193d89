-- +goose Up
CREATE TABLE files (
    namespace  TEXT NOT NULL,
    id         TEXT NOT NULL,
    name       BYTEA NOT NULL,
    media_type BYTEA NOT NULL,
    caller     BYTEA,
    created_at BIGINT NOT NULL,
    -- A driver may write an empty file as NULL.
    data       BYTEA,
    PRIMARY KEY (namespace, id)
);
