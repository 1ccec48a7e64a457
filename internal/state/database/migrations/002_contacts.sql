CREATE TABLE contacts (
    commerce TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    folded TEXT NOT NULL, -- the name without case or accents
    phone TEXT NOT NULL, -- E.164, or empty
    email TEXT NOT NULL,
    PRIMARY KEY (commerce, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX contacts_by_name ON contacts (commerce, folded, id, name, phone, email);
CREATE INDEX contacts_by_email ON contacts (commerce, email);

CREATE TABLE reminders (
    commerce TEXT NOT NULL,
    id TEXT NOT NULL,
    link TEXT NOT NULL,
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    note TEXT NOT NULL,
    language TEXT NOT NULL,
    due INTEGER NOT NULL,
    operator TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (commerce, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX reminders_by_state ON reminders (commerce, state, due);
CREATE INDEX reminders_by_link ON reminders (commerce, link);

-- The message log is the steps that carry a message.
CREATE INDEX steps_messages ON steps (commerce, created) WHERE kind GLOB 'message.*';
