package journal

import "time"

// A SessionUse is what garbage collection must know of a session.
type SessionUse struct {
	ID      string
	Updated time.Time
	// Unfinished says that a turn is under way, or that a person's message waits for one.
	Unfinished bool
	Runs       []*Run // its turns and its workers
}

// SessionUses describes every session.
func (s *Store) SessionUses() (uses []SessionUse, err error) {
	type row struct {
		SessionUse
		updated int64
	}
	rows, err := selectAll(s, func(r *row) []any { return []any{&r.ID, &r.updated, &r.Unfinished} },
		"SELECT id, updated, state ->> 'Turn' IS NOT NULL OR state ->> '$.Queue[0]' IS NOT NULL FROM sessions ORDER BY updated")
	for _, r := range rows {
		r.Updated = time.Unix(0, r.updated)
		for _, prefix := range []string{TurnStarter, "session/"} {
			runs, err := s.StartedBy(prefix+r.ID+"/", -1)
			if err != nil {
				return nil, err
			}
			r.Runs = append(r.Runs, runs...)
		}
		uses = append(uses, r.SessionUse)
	}
	return uses, err
}

// RemoveSession deletes a session. Compact deletes its workers and its transcript.
func (s *Store) RemoveSession(id string) error {
	_, err := s.db.Exec("DELETE FROM sessions WHERE id = ?", id)
	return s.wrap(err)
}
