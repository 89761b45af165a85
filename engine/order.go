package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// An Order is a Task as JSON, for another process that has the same plan.
type Order struct {
	At machine.Address
	// Callers are the calls that lead to it, outermost first.
	Callers  []machine.Address `json:",omitempty"`
	Inputs   value.Value
	Space    Space                `json:",omitzero"`
	Session  string               `json:",omitempty"`
	Feedback value.Value          `json:",omitempty"`
	Reverted []string             `json:",omitempty"`
	Once     bool                 `json:",omitempty"`
	Holds    map[machine.Hold]int `json:",omitempty"`

	// Spent and Elapsed are what the run has used of its Budget, and Share is the Task's MaxCostUSD.
	Budget  plan.Budget   `json:",omitzero"`
	Spent   machine.Usage `json:",omitzero"`
	Elapsed int64
	Share   float64 `json:",omitempty"`
	// Calls are the budgets of the calls that it is under, and Frames holds what each has used.
	Calls  []Account                 `json:",omitempty"`
	Frames map[string]*machine.Frame `json:",omitempty"`

	// Apart, Tentative and Refused are the Task's. An Order that is Apart and has done its
	// work is given to Arrive, and comes again with Turn when that work is to be merged.
	Apart, Tentative, Refused, Turn bool `json:"-"`

	task *Task
}

// A Report is what became of an Order.
type Report struct {
	Event   machine.Event
	RetryAt time.Time `json:",omitzero"`
}

// order describes a task whose start has been applied.
func (d *driver) order(t *Task) *Order {
	place := d.Machine.Locate(t.At)
	o := &Order{
		At: t.At, Inputs: t.stored, Space: t.Space, Session: t.Session, Feedback: place.Unit.Feedback, Reverted: t.Reverted, Once: t.Once, Holds: t.Holds,
		Budget: d.Budget, Spent: d.spent(Account{}), Elapsed: d.Machine.Elapsed, Share: t.MaxCostUSD,
		Apart: t.Apart, Tentative: t.Tentative, Refused: t.Refused, Turn: t.turn != nil && t.turn.arrived, task: t,
		Calls: t.calls, Frames: map[string]*machine.Frame{},
	}
	for _, a := range t.calls {
		f := d.Machine.Frames[a.Path]
		o.Frames[a.Path] = &machine.Frame{Began: f.Began, Usage: d.spent(a)}
	}
	if len(o.Inputs) == 0 { // they are constant
		data, _, err := d.inputs(place)
		d.check(err)
		o.Inputs = d.encode(data)
	}
	for f := place.Frame; f.Path != ""; f = d.Machine.Frames[f.Caller.Path] {
		o.Callers = append([]machine.Address{f.Caller}, o.Callers...)
	}
	return o
}

// Step returns the plan of an Order that a Conductor made.
func (o *Order) Step() *plan.Step { return o.task.Step }

// Lost returns the Report of an Order whose process was lost with all that it did.
func (o *Order) Lost() Report {
	return Report{Event: machine.Event{Kind: machine.Interrupted, Address: o.At, Result: &machine.Result{Usage: o.task.LostUsage()}}}
}

// Succeeded reports whether the step came to its end, and did not fail.
func (r Report) Succeeded() bool { return r.Event.Kind == machine.Finished && r.Event.Result.OK() }

// Fail makes the step fail with no retry or route, and keeps what it spent and printed.
func (r *Report) Fail(reason machine.Reason, message string) {
	r.Event.Kind, r.Event.Hold, r.RetryAt = machine.Finished, "", time.Time{}
	r.Event.Result.Failure = machine.Failure{Reason: reason, Message: message, Final: true}
}

// Task returns the Task that an Order stands for.
func (o *Order) Task(p *plan.Plan, blobs value.Blobs) (*Task, error) {
	t := &Task{At: o.At, Space: o.Space, Session: o.Session, HasFeedback: len(o.Feedback) > 0, Reverted: o.Reverted, Once: o.Once, Holds: o.Holds, MaxCostUSD: o.Share, calls: o.Calls}
	w := p.Root
	for _, at := range append(o.Callers[:len(o.Callers):len(o.Callers)], o.At) {
		if w == nil || w.Stage(at.Stage) == nil || at.Step >= len(w.Stage(at.Stage).Steps) {
			return nil, fmt.Errorf("the plan has no step %s", at)
		}
		t.Stage = w.Stage(at.Stage)
		t.Step = t.Stage.Steps[at.Step]
		w = t.Step.Callee
	}
	values := value.Decoder{Blobs: blobs}
	inputs, err := values.Decode(o.Inputs)
	if err != nil {
		return nil, err
	}
	feedback, err := values.Decode(o.Feedback)
	t.Inputs, t.Feedback = plan.InputsOf(inputs), value.Text(feedback)
	return t, err
}

// onlyBlobs is the Journal of a driver that applies no event.
type onlyBlobs struct{ value.Blobs }

func (onlyBlobs) Commit([]machine.Event) error       { return nil }
func (onlyBlobs) Requests() ([]machine.Event, error) { return nil, nil }

// Perform does an Order's Task under the watchdog and the budget, as Drive would.
// Of p it uses the Executor, the Watchdog and Notice.
func (o *Order) Perform(ctx context.Context, p Params, blobs value.Blobs, t *Task) (Report, error) {
	p.Journal = onlyBlobs{Blobs: blobs}
	p.Machine, p.Budget = &machine.Machine{State: machine.State{Usage: o.Spent, Elapsed: o.Elapsed, Frames: o.Frames}}, o.Budget
	d := newDriver(ctx, p, nil)
	defer d.stop(nil)
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for d.spawn(t); ; {
		select {
		case <-ticker.C:
			d.patrol()
		case n := <-d.printed:
			d.notice(n.Kind, n.At, n.Message)
		case c := <-d.done:
			d.passOnWarnings(t)
			return Report{c.event, c.outcome.RetryAt}, c.err
		}
	}
}
