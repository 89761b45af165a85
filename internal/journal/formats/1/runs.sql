CREATE TABLE runs (
	seq      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	project  TEXT NOT NULL,
	header   TEXT NOT NULL,
	status   TEXT NOT NULL,
	summary  TEXT NOT NULL
);
CREATE INDEX runs_by_project ON runs (project, seq);
-- A row holds the events of one commit. Its id is runs.seq << 32 | its number in the run.
CREATE TABLE commits (id INTEGER PRIMARY KEY, events BLOB NOT NULL);
CREATE TABLE definitions (hash TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE requests (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, event BLOB NOT NULL);
-- Run and step hold an item, or last did. Place and data are its order and content while they do.
CREATE TABLE items (
	project  TEXT NOT NULL,
	source   TEXT NOT NULL,
	key      TEXT NOT NULL,
	state    TEXT NOT NULL,
	failures INTEGER NOT NULL DEFAULT 0,
	run      TEXT NOT NULL,
	step     TEXT NOT NULL,
	place    INTEGER NOT NULL,
	data     BLOB,
	UNIQUE (project, source, key)
);
CREATE INDEX claims ON items (run, step, key) WHERE state = 'claimed';
