-- +goose Up
CREATE TABLE wakes (
    id         TEXT NOT NULL PRIMARY KEY,
    created_at BIGINT NOT NULL,
    wake       BYTEA NOT NULL
);

-- Holding a run's row here puts its senders and waiters in one order.
CREATE TABLE mailboxes (
    run_id TEXT NOT NULL PRIMARY KEY,
    sent   BIGINT NOT NULL,
    kept   BIGINT NOT NULL
);

CREATE TABLE mailbox_events (
    run_id          TEXT NOT NULL REFERENCES mailboxes (run_id) ON DELETE CASCADE,
    ordinal         BIGINT NOT NULL,
    name            TEXT NOT NULL,
    idempotency_key TEXT,
    taker           TEXT,
    payload         BYTEA NOT NULL,
    PRIMARY KEY (run_id, ordinal)
);
CREATE INDEX mailbox_events_by_taker ON mailbox_events (run_id, taker, name, ordinal);
CREATE UNIQUE INDEX mailbox_events_by_key ON mailbox_events (run_id, idempotency_key);

CREATE TABLE mailbox_waits (
    run_id TEXT NOT NULL REFERENCES mailboxes (run_id) ON DELETE CASCADE,
    name   TEXT NOT NULL,
    waiter TEXT NOT NULL,
    wake   BYTEA NOT NULL,
    PRIMARY KEY (run_id, name, waiter)
);
