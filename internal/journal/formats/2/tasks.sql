-- Rows stand in the order in which their tasks were added.
CREATE TABLE tasks (
	seq     INTEGER PRIMARY KEY,
	project TEXT NOT NULL,
	id      TEXT NOT NULL,
	task    TEXT NOT NULL,
	UNIQUE (project, id)
);
