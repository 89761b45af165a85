package engine

import (
	"context"
	"errors"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// A completion is a task that has ended.
type completion struct {
	task    *Task
	outcome Outcome
	event   machine.Event
	err     error
}

// admit journals the start of every task that may begin now.
func (d *driver) admit() (admitted []*Task) {
	for d.callTurns(); d.ctx.Err() == nil; {
		switch t := d.pool.take(func(t *Task) bool { return d.mustSave(t, admitted) }); {
		case t == nil:
			return admitted
		case t.turn != nil && t.turn.arrived:
			admitted = append(admitted, t)
		case d.afford(t):
			d.apply(machine.Event{Kind: machine.Started, Address: t.At, Inputs: t.stored, Apart: t.Apart})
			admitted = append(admitted, t)
		default:
			d.dismiss(t, false)
		}
	}
	return admitted
}

// launch begins tasks whose starts have been committed, and merges that follow one that has.
func (d *driver) launch(tasks []*Task) {
	if d.err != nil {
		return
	}
	d.share(tasks)
	for _, t := range tasks {
		if t.turn != nil && t.turn.arrived {
			d.giveTurn(t)
		} else {
			d.spawn(t)
		}
	}
}

// spawn does a task on a goroutine of its own, under the watchdog.
func (d *driver) spawn(t *Task) {
	ctx, end := context.WithCancelCause(d.ctx)
	now := d.clock.now()
	d.watched[t] = &watch{end: end, began: now, heard: now}
	if t.printed = d.printed; t.Step.Role != nil {
		t.warnings, t.Steer, t.Budget = make(chan string, 16), make(chan string, maxSteers), d.tightest(t)
	} else if t.Step.Kind == plan.Intake {
		t.warnings = make(chan string, 16)
	}
	go func() {
		defer end(nil)
		outcome, kind := d.execute(ctx, t)
		e, err := outcome.event(d.Journal, t.At, kind)
		d.done <- completion{t, outcome, e, err}
	}()
}

func (d *driver) complete(c completion) {
	delete(d.watched, c.task)
	d.passOnWarnings(c.task)
	if d.check(c.err) {
		d.apply(c.event)
		d.schedule(c.task, c.outcome)
	}
	d.dismiss(c.task, c.outcome.OK())
}

// execute does a task, and says what its ending means. It runs on a goroutine of its own.
func (d *driver) execute(ctx context.Context, t *Task) (Outcome, machine.EventKind) {
	if t.late() {
		return Outcome{Failure: pastDeadline.Failure}, machine.Finished
	}
	outcome := d.Executor.Execute(ctx, t)
	if outcome.Abort != nil || outcome.Final || outcome.OK() && outcome.Hold == "" {
		return outcome, machine.Finished
	}
	if stopped, ok := errors.AsType[stoppage](context.Cause(ctx)); ok {
		outcome.Failure, outcome.Hold = stopped.Failure, stopped.hold
	} else if ctx.Err() != nil {
		return Outcome{Usage: outcome.Usage, Reverted: outcome.Reverted, Reapply: outcome.Reapply}, machine.Interrupted
	}
	return outcome.weigh(t, d.Watchdog.Retries), machine.Finished
}
