-- A version 2 store, as of 2030-01-01T12:00:00Z.
-- Times are microseconds since the Unix epoch.
CREATE TABLE pulsewheel_deadlines (
    queue      TEXT NOT NULL,
    key        BYTEA NOT NULL, -- UTF-8; bytes, so that it can hold any text and sorts alike everywhere
    payload    BYTEA NOT NULL,
    due        BIGINT NOT NULL,
    repeat     TEXT,
    ready_at   BIGINT, -- when it can next be claimed: its due time, a lease's end or a back-off's; null if dead
    token      BIGINT, -- of the latest claim, until that is settled
    attempts   BIGINT NOT NULL DEFAULT 0,
    runs       BIGINT NOT NULL DEFAULT 0, -- how many times the current run stands for; 0 until it is first claimed
    last_error TEXT,
    PRIMARY KEY (queue, key)
);
CREATE INDEX pulsewheel_deadlines_ready ON pulsewheel_deadlines (queue, ready_at, key) WHERE ready_at IS NOT NULL;

CREATE SEQUENCE pulsewheel_tokens;

CREATE TABLE pulsewheel_schema (version BIGINT NOT NULL);
INSERT INTO pulsewheel_schema VALUES (1);

ALTER TABLE pulsewheel_deadlines
    ADD COLUMN paused BIGINT NOT NULL DEFAULT 0, -- 1 while it must not be claimed
    ADD COLUMN apart  BIGINT NOT NULL DEFAULT 0; -- 1 for a single run of a repeat, whose key is KEY@DUE
UPDATE pulsewheel_schema SET version = 2;

SELECT setval('pulsewheel_tokens', 41);
INSERT INTO pulsewheel_deadlines VALUES
('default', '\x72656e74', '\x', 1896091200000000, 'every month on day 31 at 12:00:00 in UTC; after downtime: once', 9223372036854775807, NULL, 0, 0, NULL, 1, 0),
('default', '\x7369656765', '\x6b656570', 1894042800000000, 'cron 0 20 * * MON#1 in Europe/Berlin; after downtime: once; outlives dead runs', 1894042800000000, NULL, 0, 0, NULL, 0, 0),
('default', '\x736965676540323032392d31322d30335431393a30303a30305a', '\x6b656570', 1891018800000000, NULL, NULL, NULL, 10, 1, 'no such castle', 0, 1);
