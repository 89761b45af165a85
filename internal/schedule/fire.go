package schedule

import (
	"errors"
	"fmt"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
)

const (
	// maxQueued is how many fires of a schedule may wait their turn.
	maxQueued = 10
	// maxUnended is how many runs of a schedule may be waiting, with nobody coming to them.
	maxUnended = 100
	// onTime is how late an instant may be claimed without counting as missed.
	onTime = time.Minute
	// maxKills is how often a fire's process may be killed before its run begins.
	maxKills = 3
)

// claimDue decides on every instant that has come. A fire is on disk, as queued, before it is launched.
func (d *daemon) claimDue(now time.Time) error {
	due, err := d.Store.DueSchedules(now)
	for _, s := range due {
		if fault := d.claim(s, now); fault != nil {
			err = errors.Join(err, fmt.Errorf("schedule %s: %w", s.ID, fault))
		}
	}
	return err
}

func (d *daemon) claim(s journal.Schedule, now time.Time) error {
	spec, err := Parse(s.When, s.Zone)
	if err != nil {
		return err
	}
	count, previous, last := spec.reach(s.Next, now)
	var fires []journal.Fire
	if count > 1 {
		fires = append(fires, journal.Fire{Schedule: s.ID, At: previous, Outcome: journal.Missed, Count: count - 1})
	}
	fire := journal.Fire{Schedule: s.ID, At: last, Outcome: journal.Queued, Count: 1}
	if !s.CatchUp && now.Sub(last) > onTime {
		fire.Outcome = journal.Missed
	} else if fire.Message, err = d.obstacle(s); err != nil {
		return err
	} else if fire.Message != "" {
		fire.Outcome = journal.Skipped
	}
	fires = append(fires, fire)
	if err := d.Store.ClaimFires(s, spec.Next(last), fires); err != nil {
		return err
	}
	for _, f := range fires {
		switch f.Outcome {
		case journal.Missed:
			d.Log("%s: missed %d, while no daemon was awake", s.ID, f.Count)
		case journal.Skipped:
			d.Log("%s: skipped: %s", s.ID, f.Message)
		}
	}
	return nil
}

// obstacle says why a schedule's next fire must be skipped, if it must.
func (d *daemon) obstacle(s journal.Schedule) (string, error) {
	if unended, err := d.Store.CountOpenRuns(firedPrefix + s.ID + "/"); err != nil {
		return "", err
	} else if unended >= maxUnended {
		return fmt.Sprintf("%d of its runs have not ended; answer, resume or cancel some", unended), nil
	}
	fires, err := d.Store.Fires(s.ID)
	queued := 0
	for _, f := range fires {
		if f.Outcome == journal.Queued {
			queued++
		}
	}
	switch {
	case err != nil, s.Queue && queued < maxQueued:
		return "", err
	case s.Queue:
		return "the queue is full", nil
	case queued > 0:
		return "the fire before it has not started yet", nil
	}
	run, err := d.runInTheWay(s.ID)
	if run == "" {
		return "", err
	}
	return "run " + run + " has not finished", nil
}

// runInTheWay returns a run of a schedule that is at work, or is about to be woken.
func (d *daemon) runInTheWay(schedule string) (string, error) {
	working, err := d.Store.WorkingRuns(firedPrefix + schedule + "/")
	for _, open := range working {
		if open.Wake.Left != open.Mark {
			return open.ID, nil
		}
		if r, err := d.Store.Find(open.ID, ""); err != nil {
			return "", err
		} else if r.Live() { // a person has resumed it
			return r.ID, nil
		}
	}
	return "", err
}

// startQueued launches the first queued fire of each schedule that has nothing in its way.
func (d *daemon) startQueued() error {
	first, err := d.Store.FirstQueuedFires()
	for _, f := range first {
		if d.mayLaunch(starter(f)) {
			err = errors.Join(err, d.start(f))
		}
	}
	return err
}

func (d *daemon) start(f journal.Fire) error {
	if began, err := d.settleIfBegun(f); began || err != nil { // by a daemon that then died
		return err
	}
	if run, err := d.runInTheWay(f.Schedule); run != "" || err != nil {
		return err
	}
	s, err := d.Store.Schedule(f.Schedule)
	if errors.Is(err, journal.ErrNoSchedule) {
		return nil
	} else if err != nil {
		return err
	}
	d.launch(starter(f), launch.Call{Dir: s.Dir, Words: s.Words}, starter(f), func(err error) error { return d.settle(f, err) })
	return nil
}

// settle believes the journal over the launch, which may have lost to that of a dead daemon.
func (d *daemon) settle(f journal.Fire, refusal error) error {
	key := starter(f)
	kills := d.killed[key] + 1
	delete(d.killed, key)
	if began, err := d.settleIfBegun(f); began || err != nil {
		return err
	}
	f.Outcome, f.Message = journal.Refused, "it started no run"
	if ended, ok := errors.AsType[*launch.Error](refusal); ok && (ended.Code < 0 || ended.Code == 130) {
		if f.Message = "its process was killed before the run began"; kills < maxKills {
			d.killed[key] = kills
			return nil
		}
	} else if refusal != nil {
		f.Message = refusal.Error()
	}
	defer d.Log("%s: refused: %s", f.Schedule, f.Message) // by when a listing shows it
	return d.Store.SettleFire(f)
}

func (d *daemon) settleIfBegun(f journal.Fire) (bool, error) {
	found, err := d.Store.StartedBy(starter(f), 1)
	if err != nil || len(found) == 0 {
		return false, err
	}
	f.Outcome, f.Run = journal.Started, found[0].ID
	if err := d.Store.SettleFire(f); err != nil {
		return true, err
	}
	d.Log("%s: started run %s", f.Schedule, f.Run)
	return true, nil
}
