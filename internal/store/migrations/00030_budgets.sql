-- +goose Up
CREATE TABLE budgets (
    namespace TEXT NOT NULL,
    id        TEXT NOT NULL,
    account   BYTEA,
    PRIMARY KEY (namespace, id)
);

-- What each attempt has paid, so that a repeat pays nothing more.
CREATE TABLE charges (
    namespace TEXT NOT NULL,
    operation TEXT NOT NULL,
    attempt   BIGINT NOT NULL,
    paid      BYTEA,
    PRIMARY KEY (namespace, operation, attempt)
);

CREATE TABLE call_token_keys (
    id     BIGINT NOT NULL PRIMARY KEY,
    secret BYTEA NOT NULL
);
