package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

// A completion is a task that has ended.
type completion struct {
	task  *Task
	event machine.Event
	err   error
}

// admit journals the start of every task that may begin now.
func (d *driver) admit() (admitted []*Task) {
	for d.ctx.Err() == nil {
		t := d.pool.take()
		if t == nil {
			break
		}
		d.apply(machine.Event{Kind: machine.Started, Address: t.At, Inputs: t.stored})
		admitted = append(admitted, t)
	}
	return admitted
}

// launch begins tasks whose starts have been committed.
func (d *driver) launch(tasks []*Task) {
	if d.err != nil {
		return
	}
	for _, t := range tasks {
		d.inFlight++
		go func() {
			outcome, kind := d.execute(t)
			e, err := outcome.event(d.Journal, t.At, kind)
			d.done <- completion{t, e, err}
		}()
	}
}

func (d *driver) complete(c completion) {
	d.inFlight--
	d.pool.release(c.task)
	if d.check(c.err) {
		d.apply(c.event)
	}
}

// An expiry is the cause of a task's context ending when a watchdog ends it.
type expiry struct{ machine.Failure }

func (e expiry) Error() string { return e.Message }

// execute does a task under its watchdogs. It runs on a goroutine of its own.
func (d *driver) execute(t *Task) (Outcome, machine.EventKind) {
	ctx, end := context.WithCancelCause(d.ctx)
	defer end(nil)
	after := func(limit time.Duration, reason machine.Reason, format string) *time.Timer {
		return time.AfterFunc(limit, func() {
			end(expiry{machine.Failure{Reason: reason, Message: fmt.Sprintf(format, limit)}})
		})
	}
	if limit := t.Step.Limit(t.Inputs); limit > 0 {
		defer after(limit, machine.ReasonTimeout, "it ran for its whole timeout of %v").Stop()
	}
	if deadline := t.Inputs.Deadline; !deadline.IsZero() {
		late := machine.Failure{Reason: machine.ReasonTimeout, Message: "the timeout of the stage that called this workflow is up", Final: true}
		if !time.Now().Before(deadline) {
			return Outcome{Failure: late}, machine.Finished
		}
		defer time.AfterFunc(time.Until(deadline), func() { end(expiry{late}) }).Stop()
	}
	t.Alive = func() {}
	if limit := t.Inputs.IdleTimeout; limit > 0 {
		silence := after(limit, machine.ReasonStalled, "it was silent for its whole idleTimeout of %v")
		defer silence.Stop()
		t.Alive = func() { silence.Reset(limit) }
	}

	outcome := d.Executor.Execute(ctx, t)
	if ctx.Err() == nil || outcome.OK() && outcome.Hold == "" || outcome.Final {
		return outcome, machine.Finished
	}
	outcome.Hold = ""
	if expired, ok := errors.AsType[expiry](context.Cause(ctx)); ok {
		outcome.Failure = expired.Failure
		return outcome, machine.Finished
	}
	return Outcome{Usage: outcome.Usage, Reverted: outcome.Reverted, Reapply: outcome.Reapply}, machine.Interrupted
}
