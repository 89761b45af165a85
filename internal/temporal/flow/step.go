package flow

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/temporal/ferry"
)

const (
	// maxLosses is how often one step is lost before the run stops for a person to look.
	maxLosses = 5
	// Temporal allows 2,000 activities at once, and 4 MB of commands in one turn.
	maxOut       = 1500
	maxTurnBytes = 1 << 20
)

// An ending is an order that is over, with its changes accepted or dropped.
type ending struct {
	order *engine.Order
	Done
	waits bool // for its turn to merge, and so is over only for now
}

// dispatch has an order done, on a coroutine of its own.
func (r *run) dispatch(o *engine.Order) {
	t := r.teamOf(o)
	r.out++
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		_ = r.room.Acquire(ctx, 1) // this context is never cancelled
		e := ending{order: o}
		switch {
		case o.Turn:
			e.Done = r.land(ctx, o, t)
		case o.Apart:
			e.Done, e.waits = r.work(ctx, o, t)
		case o.Step().Kind == plan.Withdraw:
			e.Done = r.withdraw(ctx, o, t)
		default:
			e.Done = r.do(ctx, o, t, nil)
		}
		r.room.Release(1)
		r.noteTrial(e, t)
		r.endings = append(r.endings, e)
	})
}

// do has a worker do an order, or with unmerged resolve its conflict.
func (r *run) do(ctx workflow.Context, o *engine.Order, t *team, unmerged *Pair) (done Done) {
	r.pace(ctx, len(o.Inputs)+len(o.Feedback))
	var job Job
	var worker string
	err := r.settle(ctx, t)
	for err == nil {
		job, worker = Job{o, Folders{r.Heads[o.Space.Branch], r.Scratch}, r.slot(t, o.Space), r.Start.Head, unmerged}, t.Worker
		if t.Draft != nil && unmerged == nil {
			job.Work = t.Draft.Snapshot
		}
		err = workflow.ExecuteActivity(r.on(r.cancellable, worker, 1), StepActivity, job).Get(ctx, &done)
		if _, untaken := timedOut(err); !untaken {
			break
		}
		r.forget(worker)
		err = r.settle(ctx, t)
	}
	if err == nil {
		r.used(done.Worker)
		if t.Worker == "" && done.Opened == nil {
			t.Worker = done.Worker
		}
		if done.Leaving {
			r.forget(done.Worker)
		}
		err = r.accept(ctx, job, t, &done)
	}
	if err != nil {
		t.retire(job.Slot)
		return r.lose(ctx, o, t, worker, err)
	}
	delete(r.losses, o.At)
	return done
}

// pace keeps a turn of the workflow from sending more than Temporal takes.
func (r *run) pace(ctx workflow.Context, size int) {
	for {
		if turn := workflow.GetInfo(ctx).GetCurrentHistoryLength(); turn != r.turn {
			r.turn, r.turnBytes = turn, 0
		}
		if r.turnBytes < maxTurnBytes {
			r.turnBytes += size + 1<<10
			return
		}
		_ = workflow.Sleep(ctx, time.Millisecond)
	}
}

// settle gives the run's own team a worker, so that its parallel stages share a checkout.
// Any other team goes to whichever worker has room for its first step.
func (r *run) settle(ctx workflow.Context, t *team) error {
	if t.Owner != (machine.Address{}) {
		return nil
	}
	_ = r.settling.Lock(ctx)
	defer r.settling.Unlock()
	if t.Worker != "" {
		return nil
	}
	a, err := r.admit(ctx)
	t.Worker = a.Worker
	return err
}

// lose ends an order of which nothing came back. The step begins again from the last
// accepted snapshot, so what it did, to protected files too, is gone with it.
func (r *run) lose(ctx workflow.Context, o *engine.Order, t *team, worker string, cause error) Done {
	done := Done{Report: o.Lost(), Traces: Traces{At: o.At}}
	if r.cancellable.Err() != nil {
		return done
	}
	silent, _ := timedOut(cause)
	why := describe(cause)
	if t.Worker == worker {
		t.Worker = ""
	}
	if r.losses[o.At]++; silent {
		why = "its worker fell silent"
		r.forget(worker)
	} else if r.losses[o.At] < maxLosses {
		_ = workflow.NewTimer(r.cancellable, time.Duration(r.losses[o.At]-1)*r.spec.Heartbeat/2).Get(ctx, nil)
	}
	if r.losses[o.At] >= maxLosses {
		r.Trouble = fmt.Sprintf("%s was lost %d times, last because %s", o.At, maxLosses, why)
	}
	done.Traces.Notices = []engine.Notice{{Kind: engine.Warning, At: o.At, Message: "goes back to the last snapshot: " + why}}
	return done
}

// accept joins a step's changes to the run's, before its result counts.
func (r *run) accept(ctx workflow.Context, job Job, t *team, done *Done) error {
	o := job.Order
	if done.Opened != nil {
		r.moveHead(Head{*done.Opened, o.At.Path, done.Work})
		return nil
	} else if done.Spoilt {
		t.retire(job.Slot)
		return nil
	}
	if done.Folders != job.Folders {
		_ = r.merging.Lock(ctx)
		defer r.merging.Unlock()
	}
	scratch, err := r.join(ctx, done.Worker, job.Scratch, r.Scratch, done.Scratch)
	if err != nil {
		return err
	} else if o.Apart || o.Tentative {
		r.Scratch = scratch.Merged
		r.revise(job, t, done)
		return nil
	}
	work, err := r.join(ctx, done.Worker, job.Work, r.Heads[o.Space.Branch], done.Work)
	switch {
	case err != nil:
		return err
	case work.Conflict != "":
		kept := r.draftOf(o, nil, job.Work, done.Work)
		if t.retire(job.Slot); done.Succeeded() {
			done.Fail(machine.ReasonConflict, work.Conflict+"; its work "+kept.whereabouts())
		}
	case work.Merged != r.Heads[o.Space.Branch]:
		r.moveHead(Head{o.Space, "", work.Merged})
	}
	if r.Scratch = scratch.Merged; o.Step().Kind == plan.CommitWorktree && t.Slots[o.Space.Branch] == job.Slot {
		t.retire(job.Slot)
		r.FreeSlots = append(r.FreeSlots, job.Slot)
	}
	return nil
}

// join returns a folder's head with the changes of a step that was given one snapshot and left another.
func (r *run) join(ctx workflow.Context, worker string, given, head, left ferry.Snapshot) (Answer, error) {
	switch {
	case left == given || left == head:
		return Answer{Merged: head}, nil
	case head == given:
		return Answer{Merged: left}, nil
	}
	return r.ask(ctx, MergeActivity, worker, Pair{head, left})
}

func (r *run) moveHead(h Head) {
	r.Heads[h.Space.Branch] = h.Snapshot
	r.note(Entry{Head: &h})
}

// describe says what went wrong in an activity, without Temporal's account of it.
func describe(err error) string {
	if e, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return e.Message()
	}
	return err.Error()
}
