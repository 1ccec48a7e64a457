-- Debts that were paid outside Tilopay.
CREATE TABLE paid_elsewhere (
    commerce TEXT NOT NULL,
    debt TEXT NOT NULL COLLATE NOCASE, -- a charge's number, or the id of a renewal or of a failed group charge
    method TEXT NOT NULL,
    amount INTEGER NOT NULL,
    currency TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    phone TEXT NOT NULL,
    description TEXT NOT NULL,
    operator TEXT NOT NULL,
    recorded INTEGER NOT NULL,
    PRIMARY KEY (commerce, debt)
) STRICT, WITHOUT ROWID;

CREATE INDEX paid_elsewhere_by_date ON paid_elsewhere (commerce, recorded);

-- Subscriptions that were paused from here. Tilopay shows failed payments under the same status.
CREATE TABLE pauses (
    commerce TEXT NOT NULL,
    subscriber TEXT NOT NULL,
    id TEXT NOT NULL, -- new for each pause and each change of its end
    plan TEXT NOT NULL,
    expire TEXT NOT NULL,
    resume_on TEXT NOT NULL, -- YYYY-MM-DD, or empty for a pause with no end
    operator TEXT NOT NULL,
    problem TEXT NOT NULL, -- why it was not resumed
    PRIMARY KEY (commerce, subscriber)
) STRICT, WITHOUT ROWID;
