-- A version 1 store, as of 2030-01-01T12:00:00Z.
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

SELECT setval('pulsewheel_tokens', 41);
INSERT INTO pulsewheel_deadlines VALUES
('default', '\x61756374696f6e3a3137', '\x73776f7264', 1893499200000000, NULL, 1893499230000000, 41, 1, 0, NULL),
('default', '\x686f75726c79', '\x', 1893502800000000, 'every PT1H; after downtime: once', 1893502800000000, NULL, 0, 0, NULL),
('default', '\x726566756e64', '\x017f', 1893499200000000, NULL, NULL, NULL, 10, 0, 'no such player'),
('default', '\x7265736574', '\x', 1893553200000000, 'every day at 04:00:00 in Europe/Berlin; after downtime: each', 1893553200000000, NULL, 0, 0, NULL),
('default', '\x7369656765', '\x', 1893555000000000, 'every Wednesday at 03:30:00 in UTC; after downtime: skip', 1893555000000000, NULL, 0, 0, NULL);
