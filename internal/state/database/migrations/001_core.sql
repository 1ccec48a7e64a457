-- Times are milliseconds since 1970 and amounts are cents. "Sealed" columns
-- are encrypted with a key from the keyring.

CREATE TABLE installation (id TEXT NOT NULL) STRICT;

CREATE TABLE commerces (
    name TEXT PRIMARY KEY,
    -- Changes with the credentials, so that running servers drop the old ones. Empty once unlinked.
    revision TEXT NOT NULL
) STRICT;

CREATE TABLE settings (
    commerce TEXT NOT NULL, -- empty: every commerce
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (commerce, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE operators (
    name TEXT PRIMARY KEY,
    access TEXT NOT NULL, -- JSON
    commerce TEXT NOT NULL DEFAULT '',
    misses INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Each operator's latest calls, numbered, for the rate limit.
CREATE TABLE calls (
    operator TEXT NOT NULL,
    n INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (operator, n)
) STRICT, WITHOUT ROWID;

-- Rate-limit refusals that have not reached the audit log yet.
CREATE TABLE floods (operator TEXT PRIMARY KEY, refused INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    nonce TEXT NOT NULL,
    kind TEXT NOT NULL,
    channel TEXT NOT NULL,
    operator TEXT NOT NULL,
    client TEXT NOT NULL,
    commerce TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL, -- keyed digest
    facts TEXT NOT NULL, -- keyed digest
    preview BLOB NOT NULL, -- sealed
    created INTEGER NOT NULL,
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    operation TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_by_time ON approvals (operator, created);
CREATE INDEX approvals_by_call ON approvals (arguments, created);
CREATE INDEX approvals_open ON approvals (operator) WHERE state = 'open';

CREATE TABLE operations (
    id TEXT PRIMARY KEY,
    commerce TEXT NOT NULL,
    operator TEXT NOT NULL,
    tool TEXT NOT NULL,
    resource TEXT NOT NULL,
    arguments TEXT NOT NULL, -- keyed digest
    key TEXT NOT NULL, -- keyed digest of the idempotency key, or empty
    approval TEXT NOT NULL,
    batch INTEGER NOT NULL,
    created INTEGER NOT NULL,
    result BLOB NOT NULL -- sealed
) STRICT;
CREATE UNIQUE INDEX operations_by_key ON operations (commerce, key) WHERE key <> '';
CREATE INDEX operations_by_call ON operations (arguments, created);
CREATE INDEX operations_by_time ON operations (commerce, created);

CREATE TABLE steps (
    operation TEXT NOT NULL REFERENCES operations,
    n INTEGER NOT NULL,
    commerce TEXT NOT NULL,
    operator TEXT NOT NULL,
    created INTEGER NOT NULL,
    kind TEXT NOT NULL,
    effect BLOB NOT NULL, -- sealed
    state TEXT NOT NULL,
    identity TEXT NOT NULL, -- keyed digest of what makes another write a duplicate, or empty
    matches_until INTEGER NOT NULL,
    locks TEXT NOT NULL, -- JSON list of keyed digests
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    evidence TEXT NOT NULL, -- the provider's record that settled the step
    outcome BLOB NOT NULL, -- sealed
    PRIMARY KEY (operation, n)
) STRICT;
CREATE INDEX steps_by_identity ON steps (identity, matches_until) WHERE identity <> '';
CREATE INDEX steps_open ON steps (commerce) WHERE state IN ('pending', 'sending', 'unknown');
CREATE INDEX steps_money ON steps (operator, created) WHERE amount > 0;
CREATE INDEX steps_by_evidence ON steps (commerce, evidence) WHERE evidence <> '';

-- When each resource last changed, on a counter that no clock can turn back.
CREATE TABLE locks (name TEXT PRIMARY KEY, changed INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX locks_by_change ON locks (changed);

-- What reads have learned from Tilopay and need not ask again.
CREATE TABLE memos (
    commerce TEXT NOT NULL,
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (commerce, topic, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit_log (
    seq INTEGER PRIMARY KEY,
    entry TEXT NOT NULL,
    hash BLOB NOT NULL,
    mac BLOB NOT NULL
);
CREATE TRIGGER audit_log_no_update BEFORE UPDATE ON audit_log
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
-- REPLACE deletes a row without running the delete trigger.
CREATE TRIGGER audit_log_no_replace BEFORE INSERT ON audit_log WHEN EXISTS (SELECT 1 FROM audit_log WHERE seq = NEW.seq)
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_log_no_delete BEFORE DELETE ON audit_log
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
