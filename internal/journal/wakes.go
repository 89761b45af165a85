package journal

import "time"

// A Wake is what daemons remember of a run that they carry on.
type Wake struct {
	Due      int64     `json:"due,omitempty"` // the soonest next try, in Unix seconds
	Last     time.Time `json:"last,omitzero"`
	Tries    int       `json:"tries,omitempty"`
	Failures int       `json:"failures,omitempty"` // tries in a row that it has not seen through
	// Aside says that the run no longer holds up its schedule.
	Aside bool `json:"aside,omitempty"`
	// Left is the run's Mark when it was left to a person. It is not due while it has that one.
	Left    string `json:"left,omitempty"`
	Message string `json:"message,omitempty"`
}

// An OpenRun has a starter, and has not ended.
type OpenRun struct {
	ID   string
	Mark string // it changes whenever the run is carried on and stops
	Wake Wake
}

const (
	isOpen   = "starter != '' AND status IN ('running', 'waiting', 'interrupted')" // as the index open_runs has it
	openRuns = "SELECT id, summary, wake FROM runs INDEXED BY open_runs WHERE " + isOpen + " AND starter >= ?1 AND starter < ?1 || char(0x10ffff) AND "
)

// DueRuns returns the open runs whose starter has a prefix, and whose Wake is due.
func (s *Store) DueRuns(prefix string, now time.Time) ([]OpenRun, error) {
	return s.openRuns("coalesce(wake ->> 'due', 0) <= ?2 AND wake ->> 'left' IS NOT summary", prefix, now.Unix())
}

// WorkingRuns returns the open runs whose starter has a prefix, less those that are set aside or wait for anything but a quota.
func (s *Store) WorkingRuns(prefix string) ([]OpenRun, error) {
	return s.openRuns("(status != 'waiting' OR summary ->> 'reason' = 'quota') AND wake ->> 'aside' IS NULL", prefix)
}

// CountOpenRuns counts the open runs whose starter has a prefix.
func (s *Store) CountOpenRuns(prefix string) (int, error) {
	open, err := s.openRuns("true", prefix)
	return len(open), err
}

func (s *Store) openRuns(condition string, args ...any) ([]OpenRun, error) {
	return selectAll(s, func(r *OpenRun) []any { return []any{&r.ID, &r.Mark, jsonColumn{&r.Wake}} }, openRuns+condition, args...)
}

// LeaveOpenRuns keeps daemons from waking any open run until a person has carried it on.
func (s *Store) LeaveOpenRuns(why string) error {
	_, err := s.db.Exec("UPDATE runs SET wake = json_object('left', summary, 'aside', json('true'), 'message', ?) WHERE "+isOpen, why)
	return s.wrap(err)
}

// Wake returns what daemons remember of the run.
func (r *Run) Wake() (w Wake, err error) {
	err = r.store.db.QueryRow("SELECT wake FROM runs WHERE seq = ?", r.seq).Scan(jsonColumn{&w})
	return w, r.store.wrap(err)
}

// SetWake replaces that.
func (r *Run) SetWake(w Wake) error {
	_, err := r.store.db.Exec("UPDATE runs SET wake = ? WHERE seq = ?", jsonColumn{w}, r.seq)
	return r.store.wrap(err)
}
