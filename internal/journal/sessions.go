package journal

import (
	"database/sql"
	"errors"
	"path/filepath"
	"time"
)

// TurnStarter begins the Starter of a run that is one turn of a conversation.
const TurnStarter = "turn/"

// A SessionChange is what one commit does to a session. Its values are stored as JSON.
type SessionChange struct {
	ID, Project string
	State       any
	Workers     map[string]any // those that are new or have changed, by name
	Events      []any          // to add to the transcript
}

// SessionDir returns a session's private folder.
func (s *Store) SessionDir(id string) string { return filepath.Join(s.home, "sessions", id) }

// SaveSession makes a change, whole or not at all.
func (s *Store) SaveSession(c SessionChange) error {
	return s.wrap(s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)", c.ID, c.Project, time.Now().UnixNano(), jsonColumn{c.State})
		for name, w := range c.Workers {
			_, failure := tx.Exec("INSERT INTO session_workers VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET data = ?3", c.ID, name, jsonColumn{w})
			err = errors.Join(err, failure)
		}
		for _, e := range c.Events {
			_, failure := tx.Exec("INSERT INTO session_events (session, event) VALUES (?, ?)", c.ID, jsonColumn{e})
			err = errors.Join(err, failure)
		}
		return err
	}))
}

// Sessions returns the states of a project's sessions, or with "" of all, the latest changed first.
func Sessions[State any](s *Store, project string) ([]State, error) {
	return jsonRows[State](s, "SELECT state FROM sessions WHERE ?1 IN ('', project) ORDER BY updated DESC", project)
}

// SessionWorkers returns a session's workers, oldest first.
func SessionWorkers[Worker any](s *Store, id string) ([]Worker, error) {
	return jsonRows[Worker](s, "SELECT data FROM session_workers WHERE session = ? ORDER BY rowid", id)
}

// SessionEvents returns the last events of a session's transcript, or with 0 all of them, oldest first.
func SessionEvents[Event any](s *Store, id string, last int) ([]Event, error) {
	const query = "SELECT event FROM (SELECT id, event FROM session_events WHERE session = ?1 ORDER BY id DESC LIMIT iif(?2 = 0, -1, ?2)) ORDER BY id"
	return jsonRows[Event](s, query, id, last)
}

func jsonRows[T any](s *Store, query string, args ...any) (list []T, err error) {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return nil, s.wrap(err)
	}
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := rows.Scan(jsonColumn{&item}); err != nil {
			return nil, s.wrap(err)
		}
		list = append(list, item)
	}
	return list, s.wrap(rows.Err())
}
