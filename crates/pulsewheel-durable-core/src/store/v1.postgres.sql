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
