-- +goose Up
CREATE TABLE cached_answers (
    namespace TEXT NOT NULL,
    digest    TEXT NOT NULL,
    expires   BIGINT NOT NULL,
    answer    BYTEA NOT NULL,
    PRIMARY KEY (namespace, digest)
);
CREATE INDEX cached_answers_by_expiry ON cached_answers (expires);
