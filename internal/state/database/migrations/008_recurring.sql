-- Tilopay has no known list of plans, so their ids are kept. Those that a read came across are in memos.
CREATE TABLE plans (
    commerce TEXT NOT NULL,
    id TEXT NOT NULL,
    label TEXT NOT NULL, -- JSON: title, currency, frequency and url, as this program last wrote them
    PRIMARY KEY (commerce, id)
) STRICT, WITHOUT ROWID;

-- How far a subscriber's expiry has been put off without the owner's code, so that small steps add up.
CREATE TABLE extensions (
    commerce TEXT NOT NULL,
    subscriber TEXT NOT NULL,
    from_date TEXT NOT NULL,
    to_date TEXT NOT NULL,
    PRIMARY KEY (commerce, subscriber)
) STRICT, WITHOUT ROWID;
