-- A keyed digest of the Tilopay account in which a commerce last moved money. It outlasts a logout,
-- so that the same credentials under a new name do not repeat that money.
ALTER TABLE commerces ADD COLUMN account TEXT NOT NULL DEFAULT '';

-- The later operation that took up what this one left, so that its result stops advising a retry.
ALTER TABLE operations ADD COLUMN resumed_by TEXT NOT NULL DEFAULT '';

-- What the write does, in words (sealed), and how it was approved. They are empty for older operations.
ALTER TABLE operations ADD COLUMN deed BLOB;
ALTER TABLE operations ADD COLUMN approval_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE operations ADD COLUMN channel TEXT NOT NULL DEFAULT '';

-- Set once the right code has been offered, which only the owner can have handed over.
ALTER TABLE approvals ADD COLUMN handed_over INTEGER NOT NULL DEFAULT 0;
