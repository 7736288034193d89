-- +goose Up
CREATE TABLE run_labels (
    run_id    TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    namespace TEXT NOT NULL,
    name      TEXT NOT NULL,
    value     TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
);
CREATE INDEX runs_by_label ON run_labels (namespace, name, value, run_id);
