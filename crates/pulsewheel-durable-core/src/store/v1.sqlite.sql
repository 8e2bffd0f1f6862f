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
