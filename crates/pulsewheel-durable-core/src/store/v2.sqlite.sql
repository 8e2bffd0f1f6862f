-- 1 while it must not be claimed.
ALTER TABLE pulsewheel_deadlines ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
-- 1 for a single run of a repeat, whose key is KEY@DUE.
ALTER TABLE pulsewheel_deadlines ADD COLUMN apart INTEGER NOT NULL DEFAULT 0;
