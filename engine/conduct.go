package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// A World is all that a Conductor knows beyond its Journal.
type World interface {
	Now() time.Time
	// Tree and Fact are an Executor's Snapshot and Fact.
	Tree(s Space) string
	Fact(s Space, name string) (string, error)
}

// A Conductor is the driver for a caller that has a clock and a scheduler of its
// own, and has steps done elsewhere. It starts no goroutine, never blocks, and
// decides alike whenever it is given the same calls and the same World.
type Conductor struct {
	d        *driver
	wakes    map[machine.Address]time.Time // of the waits that have begun
	failures map[machine.Address]machine.Failure
	apart    map[machine.Address]*Task // that have begun, and have not been finished
}

// An Alarm is a wait or a hold that ends by itself. A wait that a limit cuts short has a Failure.
type Alarm struct {
	At      machine.Address
	When    time.Time
	Failure machine.Failure `json:",omitzero"`
}

// Conduct takes up a machine that has begun, with no Order out, and the Alarms of the Conductor before.
func Conduct(p Params, w World, alarms []Alarm) *Conductor {
	d := newDriver(context.Background(), p, w.Now)
	c := &Conductor{d: d, wakes: map[machine.Address]time.Time{}, failures: map[machine.Address]machine.Failure{}, apart: map[machine.Address]*Task{}}
	d.fact, d.commands = w.Fact, p.Machine.Outstanding()
	d.StubTree = func(place machine.Place) (string, bool) {
		space, err := d.space(place)
		return w.Tree(space), err == nil
	}
	for _, a := range alarms {
		if p.Machine.Locate(a.At).Step.Phase == machine.StepHeld {
			d.releases[a.At] = a.When
		} else {
			c.wakes[a.At], c.failures[a.At] = a.When, a.Failure
		}
	}
	// Tentative work is judged outside its Space, so gates that came between would never see the two together.
	d.wholeTrials = true
	for _, place := range slices.Concat(p.Machine.Steps(machine.StepHeld), p.Machine.Steps(machine.StepQueued)) {
		if place.Step.Hold == machine.Question {
			if t, err := d.task(place); d.check(err) {
				d.watchQuestion(t)
			}
		} else if place.Stage.Visit.Tentative && place.Planned().Kind != plan.Agent {
			if space, err := d.space(place); d.check(err) {
				d.trials[place.At] = space.Dir
			}
		}
	}
	return c
}

// Poll takes the Journal's requests, and ends what is due. After an error the Conductor is of no more use.
func (c *Conductor) Poll() error {
	d := c.d
	d.poll()
	for _, at := range d.due(c.wakes) {
		d.record(&Task{At: at}, Outcome{Failure: c.failures[at]}, machine.Finished)
		delete(c.wakes, at)
		delete(c.failures, at)
	}
	d.commit()
	return d.err
}

// Advance obeys at most so many commands, and returns the steps that are now to be done.
func (c *Conductor) Advance(most int) (orders []*Order, err error) {
	d := c.d
	for ; most > 0 && len(d.commands) > 0 && d.err == nil; most-- {
		command := d.commands[0]
		d.commands = d.commands[1:]
		d.obey(command)
	}
	admitted := d.admit()
	d.share(admitted)
	for _, t := range admitted {
		if t.Apart {
			c.apart[t.At] = t
		}
		if t.Step.Kind == plan.Wait {
			c.sleep(t)
		} else {
			d.watched[t], orders = &watch{}, append(orders, d.order(t))
		}
	}
	d.commit()
	d.park(len(c.wakes)+len(d.commands) == 0 && !c.hasOut())
	return orders, d.err
}

// hasOut reports whether an Order is out. Those in line are not, and may be behind a gate that is held.
func (c *Conductor) hasOut() bool {
	for _, w := range c.d.watched {
		if !w.waiting {
			return true
		}
	}
	return false
}

// sleep sets the alarm of a wait.
func (c *Conductor) sleep(t *Task) {
	when, failure := t.Inputs.Until, machine.Failure{}
	if limit := t.Inputs.Timeout; limit > 0 && c.d.wall.now().Add(limit).Before(when) {
		when, failure = c.d.wall.now().Add(limit), timedOut(limit).Failure
	}
	if deadline := t.Inputs.Deadline; !deadline.IsZero() && deadline.Before(when) {
		when, failure = deadline, pastDeadline.Failure
	}
	c.wakes[t.At], c.failures[t.At] = when, failure
}

// Arrive says that a step which is Apart has done its work, and what that spent. Its Order may
// be of the Conductor before. It is then no longer out, until Advance returns it for its turn.
func (c *Conductor) Arrive(at machine.Address, spent machine.Usage) {
	d, t := c.d, c.apart[at]
	if t == nil {
		var err error
		place := d.Machine.Locate(at)
		if t, err = d.task(place); !d.check(err) {
			return
		}
		d.assignSeat(t, place)
		d.share([]*Task{t})
		c.apart[at], d.watched[t] = t, &watch{}
	}
	if t.Spent(spent); t.MaxCostUSD > 0 {
		t.MaxCostUSD = max(t.MaxCostUSD-spent.CostUSD, minShare)
	}
	d.arrive(t)
}

// Finish takes what became of an Order.
func (c *Conductor) Finish(o *Order, r Report) {
	outcome := Outcome{Failure: r.Event.Result.Failure, Hold: r.Event.Hold, RetryAt: r.RetryAt, Usage: r.Event.Result.Usage}
	if delete(c.apart, o.At); o.Tentative && r.Succeeded() { // its gates may be far back among the commands
		c.d.trials[o.At] = o.Space.Dir
	}
	c.d.complete(completion{task: o.task, outcome: outcome, event: r.Event})
}

// Release lets the held steps go on that this picks, as resuming does.
func (c *Conductor) Release(picks func(machine.Hold) bool) {
	for _, place := range c.d.Machine.Steps(machine.StepHeld) {
		if picks(place.Step.Hold) {
			c.d.answer(machine.Event{Kind: machine.Released, Address: place.At})
		}
	}
}

// SetBudget replaces the run's budget.
func (c *Conductor) SetBudget(b plan.Budget) { c.d.Budget = b }

// Cancel ends a run that has no Order out.
func (c *Conductor) Cancel() {
	for _, place := range c.d.Machine.Steps(machine.StepStarted) {
		if t := c.apart[place.At]; t != nil {
			c.d.record(t, Outcome{Usage: *t.spent.Load()}, machine.Interrupted)
		}
	}
	if c.d.Machine.Status == machine.Running {
		c.d.apply(machine.Event{Kind: machine.Cancel})
	}
	c.d.commit()
}

// Busy reports whether Advance has commands left to obey.
func (c *Conductor) Busy() bool { return len(c.d.commands) > 0 }

// Parked reports whether no step runs or sleeps.
func (c *Conductor) Parked() bool { return c.d.parked && !c.Busy() }

// Stopped reports whether the run is Parked, and no step will start by itself.
func (c *Conductor) Stopped() bool { return c.Parked() && len(c.d.releases) == 0 && c.d.pool.empty() }

// Next returns when Poll and Advance next have something to do, or the zero time.
func (c *Conductor) Next() (next time.Time) {
	sooner := func(when time.Time) {
		if next.IsZero() || when.Before(next) {
			next = when
		}
	}
	for _, times := range []map[machine.Address]time.Time{c.wakes, c.d.releases, c.d.expiries} {
		for _, when := range times {
			sooner(when)
		}
	}
	for _, l := range c.d.pool.lanes {
		if l.until.After(c.d.wall.now()) {
			sooner(l.until)
		}
	}
	return next
}

// Alarms returns what the next Conductor of the run must be given.
func (c *Conductor) Alarms() (alarms []Alarm) {
	times := maps.Clone(c.wakes)
	maps.Copy(times, c.d.releases)
	for at, when := range times {
		alarms = append(alarms, Alarm{at, when, c.failures[at]})
	}
	slices.SortFunc(alarms, func(a, b Alarm) int { return strings.Compare(a.At.String(), b.At.String()) })
	return alarms
}
