package schedule

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
)

// The pause after a wake doubles from the first of these to the second.
const firstPause, longestPause = 10 * time.Second, 5 * time.Minute

const (
	// maxFailures is how many wakes in a row may come to nothing before an interrupted run is left to a person.
	maxFailures = 8
	// settled is the time after a wake from which it is no longer held against the run.
	settled = 6 * time.Hour
)

// wakeRuns resumes the runs that a daemon started, if they can go on with no person.
func (d *daemon) wakeRuns(now time.Time) (err error) {
	for _, prefix := range []string{firedPrefix, ServedPrefix} {
		due, fault := d.Store.DueRuns(prefix, now)
		err = errors.Join(err, fault)
		for _, open := range due {
			if d.mayLaunch(open.ID) {
				err = errors.Join(err, d.wake(open, now))
			}
		}
	}
	return err
}

func (d *daemon) wake(open journal.OpenRun, now time.Time) error {
	r, err := d.Store.Find(open.ID, "")
	if err != nil || r.Status != machine.Waiting && r.Status != machine.Stopped || r.Live() {
		return err
	}
	w := open.Wake
	if w.Left != "" || now.Sub(w.Last) > settled {
		w = journal.Wake{Aside: w.Aside}
	}
	if r.Status == machine.Stopped && w.Failures >= maxFailures {
		if w.Left = open.Mark; w.Message == "" {
			w.Message = "it keeps dying"
		}
		w.Message = fmt.Sprintf("left after %d wakes, for fleet resume %s: %s", maxFailures, r.ID, w.Message)
		d.Log("run %s: %s", r.ID, w.Message)
		return r.SetWake(w)
	}
	if r.Status == machine.Waiting {
		holds, err := d.Holds(r.ID)
		if !slices.ContainsFunc(holds, passes) {
			if w.Left, w.Message = open.Mark, ""; err != nil {
				w.Message = "it cannot be woken: " + err.Error()
			}
			return errors.Join(err, r.SetWake(w))
		}
		if r.Stopped.After(w.Last) {
			w.Failures = 0
		}
		// A look for a review makes the run a running one for a moment, which must cost no fire.
		w.Aside = w.Aside || slices.Contains(holds, machine.Review) || w.Failures >= maxFailures
	}
	w.Last, w.Due = now, now.Add(min(firstPause<<min(w.Tries, 10), longestPause)).Unix()
	w.Tries, w.Failures = w.Tries+1, w.Failures+1
	if err := r.SetWake(w); err != nil {
		return err
	}
	d.launch(r.ID, launch.Call{Dir: r.Workspace, Words: []string{"resume", r.ID}}, "", func(refusal error) error { return d.woke(r, w, refusal) })
	return nil
}

// passes reports whether a hold can end with nobody coming to the run.
func passes(h machine.Hold) bool { return !h.ForPerson() && h != machine.Login && h != machine.Budget }

func (d *daemon) woke(r *journal.Run, w journal.Wake, refusal error) error {
	before := w.Message
	if w.Message = ""; refusal == nil {
		d.Log("run %s: woken, as it was %s", r.ID, r.Status)
	} else if w.Message = "it cannot be woken: " + refusal.Error(); w.Message != before {
		d.Log("run %s: %s", r.ID, w.Message)
	}
	if w.Message == before {
		return nil
	}
	return r.SetWake(w)
}
