ALTER TABLE runs ADD COLUMN starter TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_starter ON runs (starter) WHERE starter != '';
