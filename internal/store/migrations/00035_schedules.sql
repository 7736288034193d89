-- +goose Up
-- A flow whose current version differs from scheduled_version is due, so no submit can be missed.
ALTER TABLE flows ADD COLUMN scheduled_version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE flows ADD COLUMN schedule_ids BYTEA;
ALTER TABLE flows ADD COLUMN schedules_held BIGINT NOT NULL DEFAULT 0;
ALTER TABLE flows ADD COLUMN schedules_recheck BIGINT NOT NULL DEFAULT 0;
