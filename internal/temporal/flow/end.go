package flow

import (
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine/plan"
)

// clearFor is how long workers go on trying to remove a run's refs.
const clearFor = 7 * 24 * time.Hour

func (r *run) end() (View, error) {
	r.archive(maxInline)
	r.settleItems()
	r.release()
	if spec := r.spec; spec.Keep > 0 && r.standing.Refusal == "" {
		spec.Files, spec.Inputs = Parcel{}, nil
		ctx := workflow.WithChildOptions(r.ctx, workflow.ChildWorkflowOptions{WorkflowID: ClearWorkflow + "/" + spec.Run, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON})
		_ = workflow.ExecuteChildWorkflow(ctx, ClearWorkflow, spec).GetChildWorkflowExecution().Get(ctx, nil) // the result stands without it
	}
	return r.view(0)
}

// settleItems ends the run's claims. It is live until then, so that whoever follows it finds them ended.
func (r *run) settleItems() {
	if r.m == nil || !Has(r.m.Plan, plan.Intake) {
		return
	}
	r.standing.Live = true
	if _, err := r.ask(r.ctx, SettleActivity, r.Teams[""].Worker, Record{r.Policy, r.Segments}); err != nil {
		r.standing.Trouble = "its work items are free again, even those that it did: " + describe(err)
	}
	r.standing.Live = false
}

// clearLater outlives a run, to remove what it left on the remote.
func clearLater(ctx workflow.Context, spec Spec) error {
	if err := workflow.Sleep(ctx, spec.Keep); err != nil {
		return err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ScheduleToCloseTimeout: clearFor, HeartbeatTimeout: spec.Heartbeat, RetryPolicy: &temporal.RetryPolicy{MaximumInterval: time.Hour},
	})
	return workflow.ExecuteActivity(ctx, ClearActivity, spec).Get(ctx, nil)
}
