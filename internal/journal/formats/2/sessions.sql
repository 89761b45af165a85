CREATE TABLE sessions (id TEXT PRIMARY KEY, project TEXT NOT NULL, updated INTEGER NOT NULL, state TEXT NOT NULL);
CREATE TABLE session_workers (session TEXT NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL, UNIQUE (session, name));
CREATE TABLE session_events (id INTEGER PRIMARY KEY, session TEXT NOT NULL, event TEXT NOT NULL);
CREATE INDEX transcripts ON session_events (session, id);
