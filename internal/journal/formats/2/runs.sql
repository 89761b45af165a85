ALTER TABLE runs ADD COLUMN starter TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_starter ON runs (starter) WHERE starter != '';
-- A run goes on under the terms that it began with.
UPDATE runs SET header = json_set(header, '$.freeCalls', json('true')) WHERE status IN ('running', 'waiting', 'interrupted');
