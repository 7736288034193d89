-- +goose Up
-- One row. A writer holds its lock until it commits, so revisions appear in order.
CREATE TABLE registry_revision (revision BIGINT NOT NULL);
INSERT INTO registry_revision (revision) VALUES (0);

-- A removed instance keeps its row, with no documents, so that other processes learn of it.
CREATE TABLE instances (
    namespace             TEXT NOT NULL,
    agent                 TEXT NOT NULL,
    id                    TEXT NOT NULL,
    registration          BYTEA,
    registration_revision BIGINT NOT NULL,
    health                BYTEA,
    health_revision       BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (namespace, agent, id)
);
CREATE INDEX instances_by_registration ON instances (registration_revision);
CREATE INDEX instances_by_health ON instances (health_revision);
