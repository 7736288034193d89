-- +goose Up
-- A row for each version of a skill that has a limit. Holding it keeps rivals for a slot out.
CREATE TABLE gates (
    namespace TEXT NOT NULL,
    skill     TEXT NOT NULL,
    next_turn BIGINT NOT NULL,
    PRIMARY KEY (namespace, skill)
);

CREATE TABLE slots (
    namespace TEXT NOT NULL,
    holder    TEXT NOT NULL,
    skill     TEXT NOT NULL,
    instance  TEXT NOT NULL,
    run_id    TEXT NOT NULL,
    expires   BIGINT NOT NULL,
    PRIMARY KEY (namespace, holder)
);
CREATE INDEX slots_by_instance ON slots (namespace, skill, instance);
