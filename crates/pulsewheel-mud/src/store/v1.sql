CREATE TABLE accounts (
    name          TEXT PRIMARY KEY,
    password_hash TEXT NOT NULL -- argon2id, as a PHC string
) STRICT;

CREATE TABLE players (
    name   TEXT PRIMARY KEY,
    area   TEXT NOT NULL,
    room   INTEGER NOT NULL, -- its number in the area
    vitals TEXT NOT NULL,    -- JSON
    sheet  TEXT NOT NULL,    -- JSON
    timers BLOB NOT NULL     -- an owner export
) STRICT;

-- An item has one row, so no mix of older and newer saves can put it in two places.
CREATE TABLE items (
    serial INTEGER PRIMARY KEY,
    kind   TEXT NOT NULL,
    life   INTEGER,
    glow   INTEGER NOT NULL, -- hours
    place  TEXT NOT NULL CHECK (place IN ('player', 'room', 'auction')),
    holder TEXT NOT NULL,   -- a player's name or an area's
    room   INTEGER NOT NULL -- its number in that area, or else 0
) STRICT;
CREATE INDEX items_by_place ON items (place, holder, room);

CREATE TABLE spirits (
    area  TEXT NOT NULL,
    room  INTEGER NOT NULL,
    hours INTEGER NOT NULL -- until it fades
) STRICT;
CREATE INDEX spirits_by_room ON spirits (area, room);

CREATE TABLE auction (
    seller TEXT NOT NULL,
    bidder TEXT,
    bid    INTEGER NOT NULL,
    calls  INTEGER NOT NULL
) STRICT;

CREATE TABLE clock (saved TEXT NOT NULL) STRICT; -- a saved calendar, as JSON

CREATE TABLE scripts (name TEXT PRIMARY KEY, saved BLOB NOT NULL) STRICT;

PRAGMA user_version = 1;
