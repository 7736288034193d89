-- +goose Up
-- A row for each concurrency group that has seats. Holding it keeps rivals out.
CREATE TABLE seat_groups (
    namespace   TEXT NOT NULL,
    name        TEXT NOT NULL,
    last_ticket BIGINT NOT NULL,
    PRIMARY KEY (namespace, name)
);

CREATE TABLE seats (
    namespace  TEXT NOT NULL,
    group_name TEXT NOT NULL,
    run_id     TEXT NOT NULL,
    waiter     TEXT NOT NULL,
    ticket     BIGINT NOT NULL,
    run_limit  BIGINT NOT NULL,
    held       BOOLEAN NOT NULL,
    wake       BYTEA NOT NULL,
    PRIMARY KEY (namespace, group_name, run_id, waiter)
);
CREATE INDEX seats_in_line ON seats (namespace, group_name, held, ticket);
