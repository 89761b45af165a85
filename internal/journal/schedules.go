package journal

import (
	"database/sql"
	"errors"
	"time"
)

// Terms are what is fixed when a schedule is added.
type Terms struct {
	When     string    `json:"when"`
	Zone     string    `json:"zone"`
	Added    time.Time `json:"added"`
	Queue    bool      `json:"queue,omitempty"`   // a fire waits for the run before it
	CatchUp  bool      `json:"catchUp,omitempty"` // the last of the instants that no daemon saw still fires
	Workflow string    `json:"workflow"`
	Project  string    `json:"project"`
	// Words are the command line of each fire, and Dir is where it runs.
	Words []string `json:"words"`
	Dir   string   `json:"dir"`
	// Secrets are the params that displays must hide, as NAME=value.
	Secrets []string `json:"secrets,omitempty"`
	// Pins hash, by path, the files that only Words vouch for.
	Pins map[string]string `json:"pins,omitempty"`
}

// A Schedule starts a run at each of a series of instants.
type Schedule struct {
	ID string
	Terms
	// Next is the first instant that has not been claimed.
	Next time.Time
	// Totals counts all of its settled instants.
	Totals map[Outcome]int
}

// Key tells a schedule from any other that has had its id.
func (c Schedule) Key() string { return c.ID + " " + c.Added.Format(time.RFC3339Nano) }

// AddSchedule stores a schedule, unless its id is taken.
func (s *Store) AddSchedule(c Schedule) (added bool, err error) {
	err = s.transact(func(tx *sql.Tx) (err error) {
		added, err = changedRows(tx, "INSERT OR IGNORE INTO schedules (id, next, terms) VALUES (?, ?, ?)", c.ID, c.Next.Unix(), jsonColumn{c.Terms})
		return err
	})
	s.ring()
	return added, s.wrap(err)
}

// ErrNoSchedule says that an id is not a schedule's.
var ErrNoSchedule = errors.New("there is no such schedule")

// RemoveSchedule deletes a schedule with its fires, even those that are queued. Its runs stay.
func (s *Store) RemoveSchedule(id string) error {
	return s.wrap(s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR IGNORE INTO removed_schedules SELECT id || ' ' || (terms ->> 'added') FROM schedules WHERE id = ?1;
			DELETE FROM schedules WHERE id = ?1; DELETE FROM fires WHERE schedule = ?1`, id)
		return err
	}))
}

// RemovedSchedules returns the Key of each schedule that was removed.
func (s *Store) RemovedSchedules() ([]string, error) {
	return selectAll(s, func(key *string) []any { return []any{key} }, "SELECT key FROM removed_schedules")
}

// RememberRemoved adds another store's to those.
func (s *Store) RememberRemoved(keys []string) error {
	_, err := s.db.Exec("INSERT OR IGNORE INTO removed_schedules SELECT value FROM json_each(?) WHERE type = 'text'", jsonColumn{keys})
	return s.wrap(err)
}

// Schedule returns the schedule with an id, or ErrNoSchedule.
func (s *Store) Schedule(id string) (Schedule, error) {
	found, err := s.schedules("WHERE id = ?", id)
	if err != nil {
		return Schedule{}, err
	} else if len(found) == 0 {
		return Schedule{}, ErrNoSchedule
	}
	return found[0], nil
}

// Schedules returns them all, oldest first.
func (s *Store) Schedules() ([]Schedule, error) { return s.schedules("ORDER BY rowid") }

// DueSchedules returns those that have an instant to claim.
func (s *Store) DueSchedules(now time.Time) ([]Schedule, error) {
	return s.schedules("WHERE next <= ? ORDER BY next", now.Unix())
}

// Agenda returns the first instant of any schedule, or the zero time, and whether any fire is queued or any run
// is open, not left to a person, and has a starter with one of two prefixes. It is all that an idle daemon asks.
func (s *Store) Agenda(prefix, other string) (next time.Time, open bool, err error) {
	const query = `SELECT (SELECT min(next) FROM schedules),
		EXISTS (SELECT 1 FROM fires WHERE outcome = 'queued') OR EXISTS (SELECT 1 FROM runs WHERE ` + isOpen + `
			AND (starter GLOB ? || '*' OR starter GLOB ? || '*') AND wake ->> 'left' IS NOT summary)`
	err = s.db.QueryRow(query, prefix, other).Scan(unixColumn{&next}, &open)
	return next, open, s.wrap(err)
}

func (s *Store) schedules(clause string, args ...any) ([]Schedule, error) {
	return selectAll(s, func(c *Schedule) []any {
		return []any{&c.ID, unixColumn{&c.Next}, jsonColumn{&c.Terms}, jsonColumn{&c.Totals}}
	}, "SELECT id, next, terms, totals FROM schedules "+clause, args...)
}

// A unixColumn scans Unix seconds into a time, which NULL leaves alone.
type unixColumn struct{ time *time.Time }

func (c unixColumn) Scan(column any) error {
	if seconds, ok := column.(int64); ok {
		*c.time = time.Unix(seconds, 0)
	}
	return nil
}

func changedRows(tx *sql.Tx, statement string, args ...any) (bool, error) {
	result, err := tx.Exec(statement, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
