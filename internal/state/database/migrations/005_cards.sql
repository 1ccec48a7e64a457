-- Tokens of cards that customers saved at Tilopay. No card number is ever here.
CREATE TABLE saved_cards (
    commerce TEXT NOT NULL,
    handle TEXT NOT NULL, -- from a keyed digest of the token, so one token has one handle
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    brand TEXT NOT NULL,
    last4 TEXT NOT NULL CHECK (length(last4) <= 4),
    token BLOB NOT NULL, -- sealed, together with its commerce and email
    created INTEGER NOT NULL,
    PRIMARY KEY (commerce, handle)
) STRICT, WITHOUT ROWID;
CREATE INDEX saved_cards_by_customer ON saved_cards (commerce, email);
