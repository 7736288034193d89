-- +goose Up
CREATE TABLE zone_workers (
    zone       TEXT NOT NULL,
    id         TEXT NOT NULL,
    joined_at  BIGINT NOT NULL,
    -- A worker that is running keeps moving this into the future.
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (zone, id)
);
