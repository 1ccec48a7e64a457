-- The kept copy of Tilopay's transaction list. All of it can be read again from Tilopay.

-- Whose list it is, and what has been learned of how Tilopay answers.
CREATE TABLE ledger_accounts (
    commerce TEXT PRIMARY KEY,
    identity TEXT NOT NULL, -- The account's digest and the zone of its timestamps.
    largest INTEGER NOT NULL DEFAULT 0, -- The most rows seen in one reply.
    cut INTEGER NOT NULL DEFAULT 0, -- Whether lists seem to be cut there.
    empty INTEGER NOT NULL DEFAULT 0, -- An empty period is: 0 not seen, 1 an empty array, 2 no array.
    checked_at INTEGER NOT NULL DEFAULT 0 -- The last spot check.
) STRICT;

-- One sealed block for each day and part.
CREATE TABLE ledger_blocks (
    commerce TEXT NOT NULL,
    part TEXT NOT NULL, -- live, test, details, orders, or the pieces of a list's unfinished day.
    day INTEGER NOT NULL, -- Days since 1970, in the zone of Tilopay's timestamps.
    read_at INTEGER NOT NULL, -- Zero if it has to be read again.
    count INTEGER NOT NULL,
    proved INTEGER NOT NULL, -- Whether no row can have been cut from it.
    sealed BLOB NOT NULL, -- Last, so that reading the other columns does not walk through it.
    PRIMARY KEY (commerce, part, day)
) STRICT;

-- Days that are left for the background to read.
CREATE TABLE ledger_backlog (
    commerce TEXT NOT NULL,
    first_day INTEGER NOT NULL,
    last_day INTEGER NOT NULL,
    fees INTEGER NOT NULL, -- Whether their deductions are wanted too.
    asked_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    PRIMARY KEY (commerce, first_day, last_day)
) STRICT, WITHOUT ROWID;
