-- A game as version 1 saved it. Never change this file.
BEGIN TRANSACTION;
CREATE TABLE accounts (
    name          TEXT PRIMARY KEY,
    password_hash TEXT NOT NULL -- argon2id, as a PHC string
) STRICT;
INSERT INTO "accounts" VALUES('Bob','$argon2id$v=19$m=19456,t=2,p=1$/HrDHGkea0lI5EV9oEHjxg$AIYzD9LMWXPk+cr7HLYT5wCE48NxLpkfc/4fvSPTCVQ');
CREATE TABLE auction (
    seller TEXT NOT NULL,
    bidder TEXT,
    bid    INTEGER NOT NULL,
    calls  INTEGER NOT NULL
) STRICT;
INSERT INTO "auction" VALUES('Bob','Ann',30,0);
CREATE TABLE clock (saved TEXT NOT NULL) STRICT;
INSERT INTO "clock" VALUES('{"v1":{"time":{"year":2000,"month":3,"day":4,"hour":5},"into_hour":30}}');
CREATE TABLE items (
    serial INTEGER PRIMARY KEY,
    kind   TEXT NOT NULL,
    life   INTEGER,
    glow   INTEGER NOT NULL, -- hours
    place  TEXT NOT NULL CHECK (place IN ('player', 'room', 'auction')),
    holder TEXT NOT NULL,   -- a player's name or an area's
    room   INTEGER NOT NULL -- its number in that area, or else 0
) STRICT;
INSERT INTO "items" VALUES(1,'a humming sword',NULL,0,'auction','',0);
INSERT INTO "items" VALUES(3,'a flask of water',NULL,2,'room','forest',0);
INSERT INTO "items" VALUES(4,'a torch',60,0,'player','Bob',0);
CREATE TABLE players (
    name   TEXT PRIMARY KEY,
    area   TEXT NOT NULL,
    room   INTEGER NOT NULL, -- its number in the area
    vitals TEXT NOT NULL,    -- JSON
    sheet  TEXT NOT NULL,    -- JSON
    timers BLOB NOT NULL     -- an owner export
) STRICT;
INSERT INTO "players" VALUES('Bob','forest',0,'{"level":2,"health":30,"mana":30,"moves":30}','{"gold":100,"kills":0,"hunger":1,"thirst":1,"blessed_for":0,"ghost_for":0,"outlaw_for":0}',X'50574F4501000000540000000000000083A36B6579CF0000000100000002A670617573657300A674696D6572739193CCE295C3C293CF0000000100000002C0C003C081A6416666656374A548617374659081C2B9');
INSERT INTO "players" VALUES('Ann','town',0,'{"level":2,"health":30,"mana":30,"moves":30}','{"gold":70,"kills":0,"hunger":1,"thirst":1,"blessed_for":0,"ghost_for":0,"outlaw_for":0}',X'50574F4501000000320000000000000083A36B6579CF0000000100000003A670617573657300A674696D65727390AB505DD8');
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
INSERT INTO "pulsewheel_deadlines" VALUES('default',X'61756374696F6E',X'6974656D20312C206269642033302C2063616C6C732030',1798234205975133,NULL,1798234205975133,NULL,0,0,NULL);
CREATE TABLE pulsewheel_schema (version INTEGER NOT NULL);
INSERT INTO "pulsewheel_schema" VALUES(1);
CREATE TABLE pulsewheel_tokens (latest INTEGER NOT NULL);
INSERT INTO "pulsewheel_tokens" VALUES(0);
CREATE TABLE scripts (name TEXT PRIMARY KEY, saved BLOB NOT NULL) STRICT;
INSERT INTO "scripts" VALUES('player',X'50574C530104010306766973697473010E');
CREATE TABLE spirits (
    area  TEXT NOT NULL,
    room  INTEGER NOT NULL,
    hours INTEGER NOT NULL -- until it fades
) STRICT;
INSERT INTO "spirits" VALUES('forest',0,2);
CREATE INDEX spirits_by_room ON spirits (area, room);
CREATE INDEX pulsewheel_deadlines_ready ON pulsewheel_deadlines (queue, ready_at, key) WHERE ready_at IS NOT NULL;
CREATE INDEX items_by_place ON items (place, holder, room);
COMMIT;
PRAGMA user_version = 1;
