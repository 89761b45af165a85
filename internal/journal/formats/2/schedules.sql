-- Next is the first instant that has not been claimed, in Unix seconds.
CREATE TABLE schedules (id TEXT PRIMARY KEY, next INTEGER NOT NULL, terms TEXT NOT NULL, totals TEXT NOT NULL DEFAULT '{}');
CREATE INDEX schedules_by_next ON schedules (next);
-- Schedules that were removed, which a restore must not bring back.
CREATE TABLE removed_schedules (key TEXT PRIMARY KEY) WITHOUT ROWID;
-- A row stands for count instants in a row with one outcome, of which at is the last.
CREATE TABLE fires (
	schedule TEXT NOT NULL,
	at       INTEGER NOT NULL,
	outcome  TEXT NOT NULL,
	count    INTEGER NOT NULL,
	run      TEXT NOT NULL,
	message  TEXT NOT NULL,
	PRIMARY KEY (schedule, at)
) WITHOUT ROWID;
CREATE INDEX queued_fires ON fires (schedule, at) WHERE outcome = 'queued';
-- However often a fire is launched, it has one run.
CREATE UNIQUE INDEX one_run_a_fire ON runs (starter) WHERE starter GLOB 'schedule/*';
ALTER TABLE runs ADD COLUMN wake TEXT NOT NULL DEFAULT '{}';
CREATE INDEX open_runs ON runs (starter) WHERE starter != '' AND status IN ('running', 'waiting', 'interrupted');
