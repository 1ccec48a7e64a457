-- Hosted payment pages made here. Tilopay lists none, and its rows carry no name.
CREATE TABLE pages (
    commerce TEXT NOT NULL,
    order_number TEXT NOT NULL,
    hold INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    phone TEXT NOT NULL,
    description TEXT NOT NULL,
    created INTEGER NOT NULL,
    folded_name TEXT NOT NULL, -- without case or accents
    PRIMARY KEY (commerce, order_number)
) STRICT, WITHOUT ROWID;
