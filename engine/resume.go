package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// Beginning returns the first event of a run with these params.
func Beginning(blobs value.Blobs, with map[string]any) (machine.Event, error) {
	inputs, err := value.Encode(blobs, map[string]any{plan.InWith: with})
	return machine.Event{Kind: machine.Began, Inputs: inputs, Time: time.Now().UnixMilli()}, err
}

func (d *driver) begin() {
	if e, err := Beginning(d.Journal, d.With); d.check(err) {
		d.apply(e)
	}
}

// resume picks a run up where its journal ends.
func (d *driver) resume() {
	d.commands = d.Machine.Outstanding()
	for _, place := range d.Machine.Steps(machine.StepStarted) {
		t, err := d.task(place)
		if !d.check(err) {
			return
		}
		d.record(t, d.Executor.Recover(context.WithoutCancel(d.ctx), t), machine.Interrupted)
	}
	for _, place := range d.Machine.Steps(machine.StepHeld) {
		if !place.Step.Hold.ForPerson() {
			d.apply(machine.Event{Kind: machine.Released, Address: place.At})
		} else if t, err := d.task(place); d.check(err) {
			d.watchQuestion(t)
		}
	}
	d.poll()
}

func (d *driver) watchQuestion(t *Task) {
	if t.Step.Kind == plan.Ask && !t.Inputs.Deadline.IsZero() {
		d.expiries[t.At] = t.Inputs.Deadline
	}
}

// poll ends the holds whose time is up, then takes other processes' requests.
func (d *driver) poll() {
	for _, at := range d.due(d.expiries) {
		d.answer(machine.Event{Kind: machine.Finished, Address: at, Result: &machine.Result{
			Failure: machine.Failure{Reason: machine.ReasonTimeout, Message: "nobody answered in time"},
		}})
	}
	for _, at := range d.due(d.releases) {
		d.answer(machine.Event{Kind: machine.Released, Address: at})
	}
	requests, err := d.Journal.Requests()
	d.check(err)
	for _, e := range requests {
		switch e.Kind {
		case machine.Cancel:
			d.stop(errCancelled)
		case machine.Steered, machine.Halted:
			d.intervene(e)
		default:
			d.answer(e)
		}
	}
}

// due goes by the wall clock, which runs on while the computer sleeps.
func (d *driver) due(times map[machine.Address]time.Time) (addresses []machine.Address) {
	for at, when := range times {
		if !d.wall.now().Before(when.Round(0)) {
			addresses = append(addresses, at)
		}
	}
	slices.SortFunc(addresses, func(a, b machine.Address) int { return strings.Compare(a.String(), b.String()) })
	return addresses
}

// answer ends a hold, unless something else has ended it first.
func (d *driver) answer(e machine.Event) {
	delete(d.expiries, e.Address)
	delete(d.releases, e.Address)
	if step := d.Machine.Locate(e.Address).Step; step != nil && step.Phase == machine.StepHeld {
		d.apply(e)
	}
}
