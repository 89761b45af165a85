package journal

import (
	"database/sql"
	"time"
)

// An Outcome is what became of an instant of a schedule.
type Outcome string

// The outcomes. Only Queued changes.
const (
	Queued  Outcome = "queued"  // claimed, and not yet known to have a run
	Started Outcome = "started" // it has a run
	Refused Outcome = "refused" // its command started no run
	Skipped Outcome = "skipped" // an earlier run was in the way
	Missed  Outcome = "missed"  // no daemon was awake
)

// keptFires is how many settled rows each schedule keeps.
const keptFires = 20

// A Fire is Count instants in a row with one outcome, of which At is the last.
type Fire struct {
	Schedule string
	At       time.Time
	Outcome  Outcome
	Count    int
	Run      string
	Message  string
}

// ClaimFires records fires and moves their schedule on to next, both or neither. It
// does nothing if the schedule has moved, or gone, since it was read.
func (s *Store) ClaimFires(of Schedule, next time.Time, fires []Fire) error {
	return s.wrap(s.transact(func(tx *sql.Tx) error {
		ours, err := changedRows(tx, "UPDATE schedules SET next = ? WHERE id = ? AND next = ?", next.Unix(), of.ID, of.Next.Unix())
		for _, f := range fires {
			if ours && err == nil {
				err = recordFire(tx, f)
			}
		}
		return err
	}))
}

// SettleFire gives a queued fire its outcome.
func (s *Store) SettleFire(f Fire) error {
	return s.wrap(s.transact(func(tx *sql.Tx) error {
		queued, err := changedRows(tx, "DELETE FROM fires WHERE schedule = ? AND at = ? AND outcome = 'queued'", f.Schedule, f.At.Unix())
		if !queued {
			return err
		}
		return recordFire(tx, f)
	}))
}

// recordFire folds a fire into the row before it, if they differ only in time.
func recordFire(tx *sql.Tx, f Fire) error {
	const fold = `UPDATE fires SET at = ?2, count = count + ?4 WHERE schedule = ?1 AND outcome = ?3 AND outcome != 'queued' AND run = ?5 AND message = ?6
		AND at = (SELECT max(at) FROM fires WHERE schedule = ?1 AND at < ?2)`
	row := []any{f.Schedule, f.At.Unix(), string(f.Outcome), f.Count, f.Run, f.Message}
	folded, err := changedRows(tx, fold, row...)
	if err == nil && !folded {
		_, err = tx.Exec("INSERT INTO fires VALUES (?, ?, ?, ?, ?, ?)", row...)
	}
	if err != nil || f.Outcome == Queued {
		return err
	}
	const total = "UPDATE schedules SET totals = json_set(totals, ?2, coalesce(totals ->> ?2, 0) + ?3) WHERE id = ?1"
	if _, err = tx.Exec(total, f.Schedule, "$."+string(f.Outcome), f.Count); err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM fires WHERE schedule = ?1 AND outcome != 'queued'
		AND at <= (SELECT at FROM fires WHERE schedule = ?1 AND outcome != 'queued' ORDER BY at DESC LIMIT 1 OFFSET ?2)`, f.Schedule, keptFires)
	return err
}

// Fires returns a schedule's latest fires, newest first.
func (s *Store) Fires(schedule string) ([]Fire, error) {
	return s.fires("* FROM fires WHERE schedule = ? ORDER BY at DESC", schedule)
}

// FirstQueuedFires returns the oldest queued fire of each schedule that has any.
func (s *Store) FirstQueuedFires() ([]Fire, error) {
	return s.fires("schedule, min(at), outcome, count, run, message FROM fires INDEXED BY queued_fires WHERE outcome = 'queued' GROUP BY schedule ORDER BY 2")
}

func (s *Store) fires(selection string, args ...any) ([]Fire, error) {
	return selectAll(s, func(f *Fire) []any {
		return []any{&f.Schedule, unixColumn{&f.At}, &f.Outcome, &f.Count, &f.Run, &f.Message}
	}, "SELECT "+selection, args...)
}
