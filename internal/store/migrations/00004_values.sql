-- +goose Up
CREATE TABLE stored_values (
    namespace  TEXT NOT NULL,
    hash       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (namespace, hash)
);
