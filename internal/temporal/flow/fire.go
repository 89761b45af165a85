package flow

import (
	"crypto/sha256"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"
)

// RunOf returns the id of the run that one fire of a schedule starts, given the id of its FireWorkflow.
func RunOf(fire string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(fire))) }

// fire is what a schedule starts. It lasts as long as its run, so that Temporal sees an overlap.
func fire(ctx workflow.Context, spec Spec) error {
	spec.Run, spec.Started = RunOf(workflow.GetInfo(ctx).WorkflowExecution.ID), workflow.Now(ctx)
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: spec.Run, WorkflowTaskTimeout: spec.TurnTimeout(), ParentClosePolicy: enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
		Memo: map[string]any{ListingMemo: spec.Listing()},
	})
	return workflow.ExecuteChildWorkflow(ctx, RunWorkflow, Input{Spec: spec}).Get(ctx, nil)
}
