CREATE TABLE products (
    commerce TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    folded TEXT NOT NULL, -- the name without case or accents
    words TEXT NOT NULL, -- everything that a search looks in, folded
    slug TEXT NOT NULL, -- names the product's page, and outlives a new name
    description TEXT NOT NULL,
    category TEXT NOT NULL,
    brand TEXT NOT NULL,
    image_url TEXT NOT NULL,
    sold_out INTEGER NOT NULL,
    link_id TEXT NOT NULL, -- its present link, which holds its price
    deleted INTEGER NOT NULL,
    PRIMARY KEY (commerce, id)
) STRICT;
CREATE INDEX products_by_name ON products (commerce, folded, id) WHERE deleted = 0;

CREATE TABLE stores (
    commerce TEXT NOT NULL,
    id TEXT NOT NULL, -- also names the site's folder
    status TEXT NOT NULL,
    published INTEGER NOT NULL,
    design TEXT NOT NULL, -- JSON
    domain TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (commerce, id)
) STRICT;

-- When purchases counted as orders. An open period ends at 0.
CREATE TABLE order_periods (
    commerce TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL
) STRICT;
CREATE INDEX order_periods_by_commerce ON order_periods (commerce, since);

-- An order's fulfilment, oldest first. An order with no row is new.
CREATE TABLE order_events (
    n INTEGER PRIMARY KEY,
    commerce TEXT NOT NULL,
    payment TEXT NOT NULL, -- Tilopay's id of the payment
    status TEXT NOT NULL,
    tracking TEXT NOT NULL,
    note TEXT NOT NULL,
    operator TEXT NOT NULL,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX order_events_by_payment ON order_events (commerce, payment, n);
