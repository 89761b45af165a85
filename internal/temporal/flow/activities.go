package flow

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/temporal/ferry"
)

// The activities. Each but clear finds the run's Spec at the start of its workflow's history.
const (
	AdmitActivity   = "admit"   // gives an Admission
	StepActivity    = "step"    // takes a Job, and gives a Done
	MergeActivity   = "merge"   // takes a Pair, and gives an Answer
	DiffActivity    = "diff"    // likewise
	SettleActivity  = "settle"  // takes a Record, ends the run's claims by it, and gives an Answer
	ClearActivity   = "clear"   // takes a Spec, and removes the run's refs and large values
	ReleaseActivity = "release" // removes all that a worker holds of the run
)

// Refused is the type of the error by which a worker declines a run.
const Refused = "Refused"

// An Admission is a worker's consent to a run. Here and below, Worker is its own task queue.
type Admission struct {
	Worker string
	Policy permission.Policy
	Budget plan.Budget // the run's, within the worker's own
	Start  ferry.Snapshot
}

// Folders are the snapshots of a step's Space and of the run's scratch folder.
type Folders struct{ Work, Scratch ferry.Snapshot }

// A Job is a step, and the files that it must see.
type Job struct {
	Order *engine.Order
	Folders
	// Slot names the checkout to do it in. All that was done there before has been accepted, or will be.
	Slot int
	Base string // the commit that the run began from
	// Unmerged, if set, is the change that its agent has made already. It conflicts with Work, and is to be merged into that.
	Unmerged *Pair `json:",omitempty"`
}

// A Done is what became of a Job. Its Folders are on the remote.
type Done struct {
	engine.Report
	Folders
	Traces Traces
	// Opened is the Space that it made, whose snapshot is Work.
	Opened *engine.Space `json:",omitempty"`
	// Spoilt says that the checkout holds changes which could not be joined to the Job's.
	Spoilt bool `json:",omitempty"`
	Worker string
	// Leaving says that the worker is stopping.
	Leaving bool `json:",omitempty"`
}

// A Pair is two snapshots of a folder. A diff needs only the Tree of the earlier.
type Pair struct{ Earlier, Later ferry.Snapshot }

// A Record is all that happened in a run, which was planned under a Policy.
type Record struct {
	Policy   permission.Policy
	Segments []Segment
}

// An Answer is what a merge or a diff gave.
type Answer struct {
	Merged   ferry.Snapshot `json:",omitzero"`
	Conflict string         `json:",omitempty"`
	Diff     value.Value    `json:",omitempty"`
	Worker   string
}

const (
	// longest stands for no limit on an activity: the engine's watchdog holds a step to its own.
	longest     = 365 * 24 * time.Hour
	takenWithin = 10 * time.Second
)

// on returns a context for activities on one worker, or with "" on any. A worker takes
// all that comes on its own queue at once, so one that does not is dead.
func (r *run) on(ctx workflow.Context, worker string, attempts int32) workflow.Context {
	options := workflow.ActivityOptions{
		TaskQueue: workflow.GetInfo(ctx).TaskQueueName, StartToCloseTimeout: longest, HeartbeatTimeout: r.spec.Heartbeat,
		WaitForCancellation: true, DisableEagerExecution: true, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: attempts},
	}
	if worker != "" {
		options.TaskQueue, options.ScheduleToStartTimeout = worker, min(r.spec.Heartbeat, takenWithin)
	}
	return workflow.WithActivityOptions(ctx, options)
}

// ask has a worker merge, diff or settle, and if it cannot, any other.
func (r *run) ask(ctx workflow.Context, activity, worker string, p any) (a Answer, err error) {
	const attempts = 10
	if worker != "" {
		err = workflow.ExecuteActivity(r.on(ctx, worker, 1), activity, p).Get(ctx, &a)
	}
	if worker == "" || err != nil {
		err = workflow.ExecuteActivity(r.on(ctx, "", attempts), activity, p).Get(ctx, &a)
	}
	r.used(a.Worker)
	return a, err
}

// admit finds the run a worker. It tries for as long as it takes, unless one refuses.
func (r *run) admit(ctx workflow.Context) (a Admission, err error) {
	err = workflow.ExecuteActivity(r.on(r.cancellable, "", 0), AdmitActivity).Get(ctx, &a)
	r.used(a.Worker)
	return a, err
}

func (r *run) used(worker string) {
	if i, known := slices.BinarySearch(r.Workers, worker); !known && worker != "" {
		r.Workers = slices.Insert(r.Workers, i, worker)
	}
}

// forget stops counting on a worker that has gone.
func (r *run) forget(worker string) {
	r.Workers = slices.DeleteFunc(r.Workers, func(w string) bool { return w == worker })
	for _, t := range r.Teams {
		if t.Worker == worker {
			t.Worker = ""
		}
	}
}

// release has the workers clear up. One that has gone does so when it next starts.
func (r *run) release() {
	var replies []workflow.Future
	for _, worker := range r.Workers {
		replies = append(replies, workflow.ExecuteActivity(r.on(r.ctx, worker, 1), ReleaseActivity))
	}
	for _, reply := range replies {
		_ = reply.Get(r.ctx, nil)
	}
}

func refusal(err error) string {
	if e, ok := errors.AsType[*temporal.ApplicationError](err); ok && e.Type() == Refused {
		return e.Message()
	}
	return ""
}

// timedOut reports whether a worker fell silent, and whether that was before it took the activity.
func timedOut(err error) (silent, untaken bool) {
	e, silent := errors.AsType[*temporal.TimeoutError](err)
	return silent, silent && e.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
}
