package journal

import (
	"github.com/fleet/fleet/engine/machine"
)

// Request asks whoever owns the run, now or next, to apply an event.
func (r *Run) Request(e machine.Event) error {
	_, err := r.store.db.Exec("INSERT INTO requests (run, event) VALUES (?, ?)", r.seq, jsonColumn{e})
	return r.store.wrap(err)
}

// Requested reports whether any request waits for an owner.
func (r *Run) Requested() (waiting bool, err error) {
	err = r.store.db.QueryRow("SELECT EXISTS (SELECT 1 FROM requests WHERE run = ?)", r.seq).Scan(&waiting)
	return waiting, r.store.wrap(err)
}

// CancelRequested reports whether a cancel is among them.
func (r *Run) CancelRequested() (waiting bool, err error) {
	err = r.store.db.QueryRow("SELECT EXISTS (SELECT 1 FROM requests WHERE run = ? AND event ->> 'kind' = ?)", r.seq, string(machine.Cancel)).Scan(&waiting)
	return waiting, r.store.wrap(err)
}

// Requests takes the waiting requests.
func (r *Run) Requests() (events []machine.Event, err error) {
	if waiting, err := r.Requested(); !waiting {
		return nil, err // and the database was not locked for writing
	}
	rows, err := r.store.db.Query("DELETE FROM requests WHERE run = ? RETURNING event", r.seq)
	if err != nil {
		return nil, r.store.wrap(err)
	}
	defer rows.Close()
	for rows.Next() {
		var e machine.Event
		if err := rows.Scan(jsonColumn{&e}); err != nil {
			return nil, r.store.wrap(err)
		}
		events = append(events, e)
	}
	return events, r.store.wrap(rows.Err())
}
