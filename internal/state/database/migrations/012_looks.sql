-- When an unknown step was last looked for in vain, and how often, so that all processes back off together.
ALTER TABLE steps ADD COLUMN looked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN looks INTEGER NOT NULL DEFAULT 0;
