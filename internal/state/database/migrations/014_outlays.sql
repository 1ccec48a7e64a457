-- What steps cost without moving money: gifts, and emails to customers.
CREATE TABLE outlays (
    operation TEXT NOT NULL,
    n INTEGER NOT NULL,
    operator TEXT NOT NULL,
    created INTEGER NOT NULL,
    on_word INTEGER NOT NULL, -- Whether only the agent's word approved it.
    emails INTEGER NOT NULL,
    amount INTEGER NOT NULL, -- A gift's value.
    currency TEXT NOT NULL,
    priced TEXT NOT NULL, -- A keyed digest of the thing whose price was cut, or empty.
    was INTEGER NOT NULL, -- Its price before.
    FOREIGN KEY (operation, n) REFERENCES steps
) STRICT;
CREATE INDEX outlays_by_operator ON outlays (operator, created);
CREATE INDEX outlays_by_priced ON outlays (priced, created) WHERE priced <> '';
