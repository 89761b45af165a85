-- A row is what one agent was given to do: a dispatched task, or its part in one visit of a stage.
-- Step leaves the attempt out, and latest is the address of the last. Times are Unix milliseconds.
CREATE TABLE work (
	seq       INTEGER PRIMARY KEY,
	run       TEXT NOT NULL,
	step      TEXT NOT NULL,
	latest    TEXT NOT NULL,
	agent     TEXT NOT NULL,
	type      TEXT NOT NULL,
	title     TEXT NOT NULL,
	kind      TEXT NOT NULL,
	began     INTEGER NOT NULL,
	ended     INTEGER NOT NULL DEFAULT 0,
	outcome   TEXT NOT NULL DEFAULT 'pending',
	steers    INTEGER NOT NULL DEFAULT 0,
	UNIQUE (run, step)
);
