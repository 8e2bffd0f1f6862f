-- A version 1 store, as of 2030-01-01T12:00:00Z.
-- Times are microseconds since the Unix epoch.
CREATE TABLE pulsewheel_deadlines (
    queue      TEXT NOT NULL,
    key        BLOB NOT NULL, -- UTF-8; bytes, so that it can hold any text and sorts alike everywhere
    payload    BLOB NOT NULL,
    due        INTEGER NOT NULL,
    repeat     TEXT,
    ready_at   INTEGER, -- when it can next be claimed: its due time, a lease's end or a back-off's; null if dead
    token      INTEGER, -- of the latest claim, until that is settled
    attempts   INTEGER NOT NULL DEFAULT 0,
    runs       INTEGER NOT NULL DEFAULT 0, -- how many times the current run stands for; 0 until it is first claimed
    last_error TEXT,
    PRIMARY KEY (queue, key)
) STRICT;
CREATE INDEX pulsewheel_deadlines_ready ON pulsewheel_deadlines (queue, ready_at, key) WHERE ready_at IS NOT NULL;

CREATE TABLE pulsewheel_tokens (latest INTEGER NOT NULL);
INSERT INTO pulsewheel_tokens VALUES (0);

CREATE TABLE pulsewheel_schema (version INTEGER NOT NULL);
INSERT INTO pulsewheel_schema VALUES (1);

UPDATE pulsewheel_tokens SET latest = 41;
INSERT INTO pulsewheel_deadlines VALUES
('default', X'61756374696f6e3a3137', X'73776f7264', 1893499200000000, NULL, 1893499230000000, 41, 1, 0, NULL),
('default', X'686f75726c79', X'', 1893502800000000, 'every PT1H; after downtime: once', 1893502800000000, NULL, 0, 0, NULL),
('default', X'726566756e64', X'017f', 1893499200000000, NULL, NULL, NULL, 10, 0, 'no such player'),
('default', X'7265736574', X'', 1893553200000000, 'every day at 04:00:00 in Europe/Berlin; after downtime: each', 1893553200000000, NULL, 0, 0, NULL),
('default', X'7369656765', X'', 1893555000000000, 'every Wednesday at 03:30:00 in UTC; after downtime: skip', 1893555000000000, NULL, 0, 0, NULL);
