package flow

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

const (
	// An execution holds no more of the record than this, which also bounds a turn that only evaluates.
	maxEntries     = 10_000
	maxEntryBytes  = 8 << 20
	commandsAtOnce = 500
	reviewEvery    = time.Minute
)

// loop conducts the run until it ends, or until it should continue as new and nothing is in flight.
func (r *run) loop() {
	for {
		r.finish()
		r.serve()
		if !r.ReviewAt.IsZero() && !r.Now().Before(r.ReviewAt) {
			r.ReviewAt = time.Time{}
			r.c.Release(func(h machine.Hold) bool { return h == machine.Review })
		}
		check(r.c.Poll())
		cancelled, full := r.cancellable.Err() != nil, r.full()
		switch {
		case cancelled && r.out == 0:
			r.c.Cancel()
		case !cancelled && !full && r.Trouble == "":
			for _, o := range must(r.c.Advance(commandsAtOnce)) {
				r.dispatch(o)
			}
			if r.c.Busy() {
				continue
			}
		}
		r.stand()
		mayLeave := func() bool { return full && !cancelled && r.out == 0 && workflow.AllHandlersFinished(r.ctx) }
		if r.m.Status != machine.Running || mayLeave() {
			return
		}
		r.setTimer(r.c.Next())
		r.setTimer(r.ReviewAt)
		timer := r.timer
		_ = workflow.Await(r.ctx, func() bool {
			return len(r.endings)+len(r.requests) > 0 || !r.timer.Equal(timer) || cancelled != (r.cancellable.Err() != nil) || mayLeave()
		})
	}
}

func (r *run) full() bool {
	return len(r.entries) >= maxEntries || r.entryBytes >= maxEntryBytes || workflow.GetInfo(r.ctx).GetContinueAsNewSuggested()
}

// finish gives the Conductor the orders that are over.
func (r *run) finish() {
	for _, e := range r.endings {
		r.trace(e.Traces)
		if e.Event.Hold == machine.Review && r.ReviewAt.IsZero() {
			r.ReviewAt = r.Now().Add(reviewEvery)
		}
		if e.waits {
			r.c.Arrive(e.order.At, e.Event.Result.Usage)
		} else {
			r.c.Finish(e.order, e.Report)
		}
		check(r.c.Poll())
		r.out--
	}
	r.endings = nil
}

// setTimer wakes the loop at an instant, unless that is zero or it will wake by then.
func (r *run) setTimer(at time.Time) {
	if at.IsZero() || !r.timer.IsZero() && !at.Before(r.timer) {
		return
	}
	r.timer = at
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		if _ = workflow.Sleep(ctx, max(at.Sub(r.Now()), time.Millisecond)); r.timer.Equal(at) {
			r.timer = time.Time{}
		}
	})
}

// stand publishes the run's status, as the local driver's would be.
func (r *run) stand() {
	status, live := r.m.Status, r.m.Status == machine.Running
	switch {
	case !live:
	case r.Trouble != "" && r.out == 0:
		status, live = machine.Stopped, false
	case r.c.Stopped():
		status, live = machine.Waiting, false
	case r.c.Parked() && runs.ReasonOf(r.m, machine.Waiting) == string(machine.Quota):
		status = machine.Waiting
	}
	r.standing.Listing.Usage, r.standing.Trouble = r.m.Usage, r.Trouble
	r.publish(status, runs.ReasonOf(r.m, status), live)
}

func (r *run) publish(status machine.Status, reason string, live bool) {
	l := &r.standing.Listing
	if l.Status, l.Reason, r.standing.Live = status, reason, live; status == r.listed {
		return
	}
	if r.listed, l.Stopped = status, (time.Time{}); !live {
		l.Stopped = r.Now()
	}
	check(workflow.UpsertMemo(r.ctx, map[string]any{ListingMemo: Listing{*l, r.spec.Repository, r.spec.Prefix}}))
}

// A request is an update that waits for the loop, which alone touches the Conductor.
type request struct {
	runs.Request
	served bool
	err    error
}

// goOn handles GoOnUpdate.
func (r *run) goOn(ctx workflow.Context, asked runs.Request) error {
	q := &request{Request: asked}
	r.requests = append(r.requests, q)
	_ = workflow.Await(ctx, func() bool { return q.served || r.m != nil && r.m.Status != machine.Running })
	if !q.served && q.Answer != nil {
		return fmt.Errorf("run %s has ended in the meantime", r.spec.Run)
	}
	return q.err
}

// serve takes answers, and lets a run that has stopped try again all that no person has to answer.
func (r *run) serve() {
	for _, q := range r.requests {
		if q.served = true; q.Answer != nil {
			if step := r.m.Locate(q.Answer.Address).Step; step == nil || step.Phase != machine.StepHeld || !step.Hold.ForPerson() {
				q.err = fmt.Errorf("%s of run %s was answered otherwise in the meantime", q.Answer.Address, r.spec.Run)
				continue
			}
			r.answers = append(r.answers, *q.Answer)
			check(r.c.Poll())
		}
		r.Budget, r.Trouble = q.Over(r.Budget), ""
		if r.c.SetBudget(r.Budget); !r.standing.Live || len(q.Budget) > 0 {
			clear(r.losses)
			r.c.Release(func(h machine.Hold) bool { return !h.ForPerson() })
		}
	}
	r.requests = nil
}
