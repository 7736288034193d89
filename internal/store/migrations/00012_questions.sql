-- +goose Up
ALTER TABLE runs ADD COLUMN usage BYTEA;

CREATE TABLE questions (
    namespace TEXT NOT NULL,
    id        TEXT NOT NULL,
    run_id    TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    closed    BOOLEAN NOT NULL,
    asked_at  BIGINT NOT NULL,
    question  BYTEA NOT NULL,
    PRIMARY KEY (namespace, id)
);
CREATE INDEX questions_by_run ON questions (run_id);
CREATE INDEX open_questions ON questions (namespace, asked_at, id) WHERE NOT closed;
