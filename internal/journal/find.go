package journal

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fleet/fleet/engine/machine"
)

// ErrNoRun is wrapped by the error for a name that does not pick out one run.
var ErrNoRun = errors.New("`fleet runs` lists them")

// Find returns the run with an id or a unique prefix of one, or for "last" the
// latest run in a workspace.
func (s *Store) Find(name, workspace string) (*Run, error) {
	if name == "last" {
		runs, err := s.List(workspace, 1)
		if err != nil {
			return nil, err
		} else if len(runs) == 0 {
			return nil, fmt.Errorf("this project has no runs; with --all, %w from everywhere", ErrNoRun)
		}
		return runs[0], nil
	}
	runs, err := s.query("WHERE id >= ?1 AND id < ?1 || 'z' AND ?1 != '' LIMIT 2", name)
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0:
		return nil, fmt.Errorf("there is no run %q; %w", name, ErrNoRun)
	case len(runs) > 1:
		return nil, fmt.Errorf("more than one run starts with %q; %w", name, ErrNoRun)
	}
	return runs[0], nil
}

// List returns the latest runs of a workspace, or with "" of all, newest first.
// The turns of conversations are left out.
func (s *Store) List(workspace string, limit int) ([]*Run, error) {
	const listed = "starter NOT GLOB '" + TurnStarter + "*' ORDER BY seq DESC LIMIT ?"
	if workspace == "" {
		return s.query("WHERE "+listed, limit)
	}
	return s.query("WHERE project = ? AND "+listed, workspace, limit)
}

// StartedBy returns the latest runs whose Starter begins with a prefix, newest first.
func (s *Store) StartedBy(prefix string, limit int) ([]*Run, error) {
	return s.query("WHERE starter != '' AND starter >= ?1 AND starter < ?1 || char(0x10ffff) ORDER BY seq DESC LIMIT ?2", prefix, limit)
}

func (s *Store) query(clause string, args ...any) ([]*Run, error) {
	runs, err := s.scan(clause, args)
	for _, r := range runs {
		if err == nil && r.Status == machine.Running {
			err = r.Refresh()
		}
	}
	return runs, s.wrap(err)
}

func (s *Store) scan(clause string, args []any) (runs []*Run, err error) {
	rows, err := s.db.Query("SELECT seq, id, header, status, summary FROM runs "+clause, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		r := &Run{store: s}
		if err := rows.Scan(&r.seq, &r.ID, jsonColumn{&r.Header}, &r.Status, jsonColumn{&r.Summary}); err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, rows.Err()
}

// Refresh reads the run's status again. It looks at the lock on both sides of
// the read, so that a run that starts or ends meanwhile is not taken for dead.
func (r *Run) Refresh() error {
	wasLive := r.Live()
	r.Summary = Summary{} // or a field that the row has since lost would stay
	err := r.store.db.QueryRow("SELECT status, summary FROM runs WHERE seq = ?", r.seq).Scan(&r.Status, jsonColumn{&r.Summary})
	if r.Status == machine.Running && !wasLive && !r.Live() {
		r.Status = machine.Stopped
	}
	return err
}

// A jsonColumn stores a struct as JSON, or scans JSON into one.
type jsonColumn struct{ data any }

func (c jsonColumn) Value() (driver.Value, error) {
	encoded, err := json.Marshal(c.data)
	return string(encoded), err
}

func (c jsonColumn) Scan(column any) error {
	return json.Unmarshal(fmt.Appendf(nil, "%s", column), c.data)
}
