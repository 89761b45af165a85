package schedule

import (
	"context"
	"errors"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
)

// maxLaunches bounds the processes that have been started and have no run under way yet.
const maxLaunches = 8

// Params are what Serve works with.
type Params struct {
	Home  string
	Store *journal.Store
	// Start is launch.Call.Start. It is called from many goroutines, and may be abandoned.
	Start func(call launch.Call, starter string) error
	// Holds says what the steps of a waiting run wait for.
	Holds func(run string) ([]machine.Hold, error)
	Log   func(format string, args ...any)
	// Poll is the longest sleep while there are runs or fires to look after, or there is no Bell.
	Poll time.Duration
	// Bell is that of Store.Listen, and Doze the longest wait for it. That bounds how
	// late a change to the clock is seen, as timers stand still while a computer sleeps.
	Bell <-chan struct{}
	Doze time.Duration
	// Grace is how long a daemon that is stopping waits for its launches. The next one settles the rest.
	Grace time.Duration
}

type daemon struct {
	Params
	launching map[string]bool   // by the starter of a fire, or the id of a run
	launched  chan func() error // what remains to do for each of those
	killed    map[string]int    // how often a fire's process died before its run began
}

// Serve fires schedules and wakes runs until ctx ends. While another daemon of
// the home does so, it stands by. Runs go on when it returns.
func Serve(ctx context.Context, p Params) error {
	lock := flock.New(lockFile(p.Home))
	defer lock.Close()
	leads, err := lock.TryLock()
	if err == nil && !leads {
		p.Log("another daemon is firing the schedules; standing by")
		_, err = lock.TryLockContext(ctx, p.Poll)
	}
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	p.Log("firing the schedules of %s", p.Home)
	d := daemon{p, map[string]bool{}, make(chan func() error, maxLaunches), map[string]int{}}
	d.loop(ctx)
	for over := time.After(p.Grace); len(d.launching) > 0 && err == nil; {
		select {
		case finish := <-d.launched:
			err = finish()
		case <-over:
			return nil
		}
	}
	return err
}

// loop outlasts faults, such as a full disk. It says each once, and pauses after it.
func (d *daemon) loop(ctx context.Context) {
	var said string
	for ctx.Err() == nil {
		pause, err := d.step(time.Now())
		var bell <-chan struct{}
		if pause > d.Poll {
			bell = d.Bell
		}
		select {
		case <-ctx.Done():
		case <-bell:
		case <-time.After(pause):
		case finish := <-d.launched:
			if fault := finish(); fault != nil {
				err = errors.Join(err, fault)
				time.Sleep(d.Poll) // or a fire that cannot be settled would be launched without pause
			}
		}
		if err == nil {
			said = ""
		} else if err.Error() != said {
			said = err.Error()
			d.Log("fleet: warning: %s", said)
		}
	}
}

// step does all that can be done now, and says how long to sleep.
func (d *daemon) step(now time.Time) (time.Duration, error) {
	next, open, err := d.Store.Agenda(firedPrefix, ServedPrefix)
	if err == nil && (open || !next.IsZero() && !next.After(now)) {
		if err = errors.Join(d.wakeRuns(now), d.claimDue(now), d.startQueued()); err == nil {
			next, open, err = d.Store.Agenda(firedPrefix, ServedPrefix)
		}
	}
	pause := d.Doze
	if err != nil || open || d.Bell == nil {
		pause = d.Poll
	}
	if err != nil || next.IsZero() {
		return pause, err
	}
	return min(pause, time.Until(next)), nil
}

// launch starts a command, and has the loop call then with how it went.
func (d *daemon) launch(key string, call launch.Call, starter string, then func(error) error) {
	d.launching[key] = true
	go func() {
		err := d.Start(call, starter)
		d.launched <- func() error {
			delete(d.launching, key)
			return then(err)
		}
	}()
}

func (d *daemon) mayLaunch(key string) bool {
	return len(d.launching) < maxLaunches && !d.launching[key]
}
