package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// obey answers a command at once, or queues the effect that will.
func (d *driver) obey(c machine.Command) {
	place := d.Machine.Locate(c.At)
	e := machine.Event{Address: c.At}
	var err error
	switch c.Kind {
	case machine.Start:
		d.start(place)
		return
	case machine.Measure:
		e.Kind = machine.Measured
		if e.Tree, err = d.measure(place); err == nil && place.Stage.Phase == machine.Comparing {
			e.MaxIdle, err = d.maxIdle(place)
		}
	case machine.Enter:
		e.Kind = machine.Entered
		err = d.enter(place, &e)
	case machine.Match:
		e.Kind = machine.Matched
		err = d.match(place, &e)
	case machine.Conclude:
		e.Kind = machine.Concluded
		err = d.conclude(place, &e)
	}
	if _, aborts := errors.AsType[Abort](err); aborts {
		d.check(err)
	} else if err != nil {
		e.Error = err.Error()
	}
	d.apply(e)
}

func (d *driver) measure(place machine.Place) (string, error) {
	if d.StubTree != nil {
		if tree, ok := d.StubTree(place); ok {
			return tree, nil
		}
	}
	space, err := d.space(place)
	if err != nil {
		return "", err
	}
	return d.Executor.Snapshot(context.WithoutCancel(d.ctx), space)
}

func (d *driver) maxIdle(place machine.Place) (int, error) {
	limit, err := place.Plan.Rules()[place.Stage.Rule].MaxIdle.Eval(d.scope(place, nil))
	passes, given := limit.(int)
	if !given && place.Frame.Workflow.Def.Loop {
		passes = d.MaxNoops
	}
	return passes, err
}

func (d *driver) enter(place machine.Place, e *machine.Event) (err error) {
	s, scope := place.Plan, d.scope(place, nil)
	if e.Holds, err = holds(s.When, scope); !e.Holds {
		return err
	}
	settings, err := s.Settings.Eval(scope)
	if e.Settings = plan.SettingsOf(settings); err != nil || s.ForEach == nil {
		return err
	}
	e.Settings.Concurrency = cmp.Or(e.Settings.Concurrency, d.MaxWorkers)
	list, err := s.ForEach.Eval(scope)
	items, _ := list.([]any)
	for _, item := range items {
		e.Items = append(e.Items, d.encode(item))
	}
	return err
}

func (d *driver) match(place machine.Place, e *machine.Event) (err error) {
	rule, scope := place.Plan.Rules()[place.At.Step], d.scope(place, nil)
	if e.Holds, err = holds(rule.When, scope); !e.Holds {
		return err
	}
	limit, err := rule.MaxPasses.Eval(scope)
	e.MaxPasses, _ = limit.(int)
	return err
}

// holds evaluates a condition. No condition holds; nil does not.
func holds(condition *plan.Template, scope plan.Scope) (bool, error) {
	if condition == nil {
		return true, nil
	}
	result, err := condition.Eval(scope)
	return result == true, err
}

// conclude evaluates the outputs. One that cannot be evaluated is nil; the
// machine heeds the error only if the workflow had succeeded.
func (d *driver) conclude(place machine.Place, e *machine.Event) (first error) {
	outputs := map[string]any{}
	for _, f := range place.Frame.Workflow.Outputs {
		data, err := f.Value.Eval(d.scope(place, nil))
		if outputs[f.Key] = data; err != nil {
			outputs[f.Key], first = nil, cmp.Or(first, fmt.Errorf("output %q: %w", f.Key, err))
		}
	}
	e.Outputs = d.encode(outputs)
	return first
}

func (d *driver) start(place machine.Place) {
	omitted, err := place.Planned().Omitted(d.scope(place, nil))
	if omitted = omitted || place.Planned().Kind == plan.Withdraw && !place.Stage.Visit.Tentative; omitted && err == nil {
		d.apply(machine.Event{Kind: machine.Finished, Address: place.At, Result: &machine.Result{Omitted: true}})
		return
	}
	var t *Task
	if err == nil {
		t, err = d.task(place)
	}
	if err != nil {
		d.record(&Task{At: place.At}, Outcome{Failure: machine.Fault(err.Error())}, machine.Finished)
		return
	}
	if t.Step.IsPure() {
		d.record(t, compute(t), machine.Finished)
		return
	}
	if d.Stub != nil {
		if outcome, ok := d.Stub(t); ok {
			d.record(t, outcome, machine.Finished)
			return
		}
	}
	switch t.Step.Kind {
	case plan.Call:
		d.apply(machine.Event{Kind: machine.Started, Address: t.At, Inputs: t.stored})
	case plan.Ask:
		d.apply(machine.Event{Kind: machine.Held, Address: t.At, Inputs: t.stored, Hold: machine.Question, Result: &machine.Result{}})
		d.watchQuestion(t)
	default:
		d.assignSeat(t, place)
		d.pool.add(t)
	}
}

// assignSeat says what a task needs of the pool, and puts it in line if it is to work Apart.
func (d *driver) assignSeat(t *Task, place machine.Place) {
	t.seat.queueKey = queueKey{space: t.Space.Dir, room: roomOf(t, len(d.Machine.Plan.Protect) > 0)}
	if d.Lane != nil {
		t.seat.lane = d.Lane(t)
	}
	if t.Tentative && t.Step.Kind != plan.Agent {
		d.trials[t.At] = t.Space.Dir
	}
	if t.Apart = (d.rivalled(place) || t.Tentative && t.Step.Edits()) && d.CanPart != nil && d.CanPart(); t.Apart {
		d.join(t, place)
	}
}

// compute does a step that has no effects.
func compute(t *Task) Outcome {
	data := t.Inputs.Value
	if t.Step.Kind == plan.CheckGate {
		if data == true {
			return Outcome{Text: ""}
		}
		why := t.Inputs.Prompt + " is false"
		return Outcome{Failure: machine.Failure{Reason: machine.ReasonGate, Message: why}, Text: why}
	}
	return Outcome{Output: data}
}

// record journals an outcome as an event of this kind, unless it is a hold or a final failure.
func (d *driver) record(t *Task, outcome Outcome, kind machine.EventKind) {
	if e, err := outcome.event(d.Journal, t.At, kind); d.check(err) {
		e.Inputs = t.stored // no Started event has them
		d.apply(e)
	}
}

func (o Outcome) event(blobs value.Blobs, at machine.Address, kind machine.EventKind) (machine.Event, error) {
	switch {
	case o.Abort != nil:
		return machine.Event{}, o.Abort
	case o.Final:
		kind, o.Hold = machine.Finished, ""
	case o.Hold != "":
		kind = machine.Held
	}
	result, err := o.encode(blobs)
	return machine.Event{Kind: kind, Address: at, Hold: o.Hold, Result: result}, err
}
