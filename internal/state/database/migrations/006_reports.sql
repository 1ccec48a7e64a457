-- A day's figures as they stood when it was last closed.
CREATE TABLE cash_closes (
    commerce TEXT NOT NULL,
    day TEXT NOT NULL, -- The merchant's local date.
    figures TEXT NOT NULL, -- JSON.
    PRIMARY KEY (commerce, day)
) STRICT, WITHOUT ROWID;

-- When the close is emailed to the owner.
CREATE TABLE close_schedules (
    commerce TEXT PRIMARY KEY,
    operator TEXT NOT NULL,
    time TEXT NOT NULL, -- HH:MM, local.
    days TEXT NOT NULL, -- A JSON array of weekdays.
    since INTEGER NOT NULL, -- Nothing before this falls due.
    stopped TEXT NOT NULL -- Why it no longer runs, or empty.
) STRICT;
