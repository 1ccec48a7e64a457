-- The payment links made here. Tilopay has no known list of them.
CREATE TABLE links (
    commerce TEXT NOT NULL,
    id TEXT NOT NULL, -- Tilopay's
    url TEXT NOT NULL,
    reusable INTEGER NOT NULL,
    product TEXT NOT NULL, -- the product that it sells, or empty
    number TEXT NOT NULL, -- our own number for it
    reference TEXT NOT NULL,
    description TEXT NOT NULL,
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    client TEXT NOT NULL,
    email TEXT NOT NULL,
    phone TEXT NOT NULL,
    operator TEXT NOT NULL,
    created INTEGER NOT NULL,
    deleted INTEGER NOT NULL, -- 0 while it is live
    folded_client TEXT NOT NULL, -- without case or accents, like the next
    folded_text TEXT NOT NULL,
    PRIMARY KEY (commerce, id)
) STRICT;
CREATE INDEX links_by_time ON links (commerce, created);
CREATE INDEX links_by_url ON links (commerce, url);
CREATE INDEX links_by_number ON links (commerce, number COLLATE NOCASE);
CREATE INDEX links_by_reference ON links (commerce, reference COLLATE NOCASE);
CREATE INDEX links_by_product ON links (commerce, product) WHERE product <> '';
