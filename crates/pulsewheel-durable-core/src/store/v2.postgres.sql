ALTER TABLE pulsewheel_deadlines
    ADD COLUMN paused BIGINT NOT NULL DEFAULT 0, -- 1 while it must not be claimed
    ADD COLUMN apart  BIGINT NOT NULL DEFAULT 0; -- 1 for a single run of a repeat, whose key is KEY@DUE
