-- A keyed digest of the Tilopay account in which a commerce last moved money. It outlasts a logout,
-- so that the same credentials under a new name do not repeat that money.
ALTER TABLE commerces ADD COLUMN account TEXT NOT NULL DEFAULT '';

-- The later operation that took up what this one left, so that its result stops advising a retry.
ALTER TABLE operations ADD COLUMN resumed_by TEXT NOT NULL DEFAULT '';
