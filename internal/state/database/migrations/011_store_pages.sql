-- A JSON list of every page that a store has published, each of which a later site must replace.
ALTER TABLE stores ADD COLUMN pages TEXT NOT NULL DEFAULT '[]';
