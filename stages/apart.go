package stages

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/worktree"
)

// A trip is one process's part in an errand. Its Executor is that of the Space.
type trip struct {
	*Executor
	*errand
	task *engine.Task
	log  io.Writer
}

// An ownOutcome is an error that is an agent's, or the setup command's, own outcome.
type ownOutcome struct{ engine.Outcome }

func (s ownOutcome) Error() string { return s.Message }

// apart has an agent work in a worktree of its own, and merges that into the Space.
func (x *Executor) apart(ctx context.Context, t *engine.Task, log io.Writer) (outcome engine.Outcome) {
	e, err := x.errandOf(t.At)
	if err != nil {
		return failedWith(err)
	}
	e.Unreported = unreported{} // whoever left it has told the engine, or Recover has
	trip := trip{x, e, t, log}
	defer func() { x.spaces.Delete(e.Own.Branch) }()
	if err = trip.travel(ctx); err == nil {
		outcome.Session = e.Session
		var values value.Decoder
		outcome.Output, err = values.Decode(e.Output)
		outcome.Text, _ = values.Decode(e.Text) // it is a string, or nil
	}
	if err != nil {
		outcome = outcomeOf(err)
	}
	if err != nil && outcome.Hold == "" && e.Phase != unmade {
		outcome.Message += "; its worktree is kept in " + e.Own.Dir
	}
	return e.report(outcome)
}

// outcomeOf returns the outcome of an errand that an error has ended.
func outcomeOf(err error) engine.Outcome {
	if own, ok := errors.AsType[ownOutcome](err); ok {
		return own.Outcome
	} else if _, ok := errors.AsType[*worktree.InTheWayError](err); ok {
		return engine.Outcome{Failure: failed(machine.ReasonConflict, "its work cannot be merged: %v", err)}
	}
	return failedWith(err)
}

func (e *errand) report(outcome engine.Outcome) engine.Outcome {
	outcome.Usage, outcome.Reverted, outcome.Reapply = e.Unreported.Usage, e.Unreported.Reverted, e.Unreported.Reapply
	return outcome
}

// travel takes an errand from whatever phase it is in to its end.
func (x trip) travel(ctx context.Context) (err error) {
	switch _, gone := os.Stat(x.Own.Dir); {
	case x.Phase == unmade, x.Phase == working && gone != nil:
		err = x.prepare(ctx)
	case x.unsound():
		err = x.replace(ctx)
	case x.Phase == leaving:
		err = x.requeue(context.WithoutCancel(ctx))
	default:
		err = x.save(x.errand, x.Phase)
	}
	if err == nil && x.Phase == working {
		err = x.work(ctx)
	}
	if err == nil && x.Phase != merged {
		err = x.task.AwaitTurn(ctx)
	}
	if err != nil {
		return err
	}
	return x.land(ctx)
}

// land merges the work, once the agent has resolved any conflict.
func (x trip) land(ctx context.Context) (err error) {
	for err == nil && x.Phase != merged {
		if x.Phase >= conflicted {
			err = x.resolve(ctx)
		} else {
			err = x.merge(context.WithoutCancel(ctx))
		}
	}
	if err == nil && !x.task.Tentative {
		x.clear(context.WithoutCancel(ctx))
	}
	return err
}

func (x trip) work(ctx context.Context) error {
	outcome, err := x.ask(ctx, attemptAt(x.task, x.task.Stage.Schema))
	if err != nil {
		x.keep(context.WithoutCancel(ctx))
		return err
	}
	x.Output, x.Text = value.Of(outcome.Output), value.Of(outcome.Text)
	if x.Work.Tree, err = x.own().current(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if x.Work.Tree == x.From && !x.task.Tentative { // whose gates must wait for others' in any case
		return x.save(x.errand, merged)
	}
	return x.save(x.errand, worked)
}

// ask has the agent hold a conversation in its worktree.
func (x trip) ask(ctx context.Context, talk *conversation) (engine.Outcome, error) {
	space := x.task.Space
	defer func() { x.task.Space = space }()
	x.task.Space, talk.usage = x.Own, x.Unreported.Usage
	outcome := x.own().converse(ctx, x.log, talk)
	x.Unreported.Usage, x.Session = talk.usage, cmp.Or(outcome.Session, x.Session)
	x.noteReverted(outcome)
	if !outcome.OK() {
		return outcome, ownOutcome{outcome}
	}
	return outcome, nil
}

// noteReverted points the command that reapplies files at the Space, which outlasts the worktree.
func (x trip) noteReverted(outcome engine.Outcome) {
	r, err := x.repo()
	if len(outcome.Reverted) == 0 || err != nil {
		return
	}
	quoted := strings.NewReplacer("'", `'\''`).Replace
	u := &x.Unreported
	u.Reverted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.Reverted, outcome.Reverted))))
	command := strings.Replace(outcome.Reapply, quoted(r.TopOf(x.Own.Dir)), quoted(r.Root), 1)
	u.Reapply = strings.TrimPrefix(u.Reapply+" && "+command, " && ")
}

// recoverApart clears up after an agent that worked apart, and reports whether
// this one did. It ends a merge that was half done, before anything sees it.
func (x *Executor) recoverApart(ctx context.Context, t *engine.Task, cutShort engine.Outcome) (_ engine.Outcome, did bool) {
	e, err := x.errandOf(t.At)
	if err != nil || e.Phase == unmade {
		return cutShort, false
	}
	trip := trip{x, e, t, io.Discard}
	var outcome engine.Outcome
	switch _, gone := os.Stat(e.Own.Dir); {
	case e.Phase == landing:
		if x.AwaitCheckout == nil || x.AwaitCheckout() == nil {
			_ = trip.merge(ctx) // the step tries again, and says what is wrong
		}
	case gone == nil && (e.Phase == working || e.Phase == resolving):
		outcome = trip.own().confinement.recover(ctx, t, outcome)
		trip.noteReverted(outcome)
		e.Unreported.Usage.Add(cutShort.Usage)
	}
	if t.Tentative && (e.Phase == merged || e.Phase == leaving) {
		_ = trip.requeue(ctx) // likewise; work that cannot be taken out is judged where it is
	}
	return e.report(outcome), true
}
