-- +goose Up
CREATE TABLE conversations (
    namespace  TEXT NOT NULL,
    id         TEXT NOT NULL,
    agent      TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    thread     BYTEA NOT NULL,
    PRIMARY KEY (namespace, id, agent)
);
