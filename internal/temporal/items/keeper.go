// Package items keeps a project's work items in one workflow, and its tasks in another.
// Temporal has each take one update at a time, which is all that keeps two runs from one item or task.
package items

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"
)

const (
	changeUpdate = "change"
	listQuery    = "list"
	// maxBytes keeps all that a workflow holds within one of Temporal's payloads.
	maxBytes = 1500 << 10
	// answerWithin leaves time for a worker to die with the workflow, and another to take it up.
	answerWithin = time.Minute
)

// Register makes the workflows known to a worker.
func Register(to interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}) {
	to.RegisterWorkflowWithOptions(keep(itemsWorkflow, table.after), workflow.RegisterOptions{Name: itemsWorkflow})
	to.RegisterWorkflowWithOptions(keep(tasksWorkflow, sheet.after), workflow.RegisterOptions{Name: tasksWorkflow})
}

// keep returns a workflow that holds a state and makes changes to it. It never ends, so that this outlasts the namespace's retention.
func keep[State, Change, Reply any](name string, after func(State, Change) (State, Reply, error)) func(workflow.Context, State) error {
	return func(ctx workflow.Context, state State) error {
		if err := workflow.SetQueryHandler(ctx, listQuery, func() (State, error) { return state, nil }); err != nil {
			return err
		}
		err := workflow.SetUpdateHandler(ctx, changeUpdate, func(_ workflow.Context, c Change) (Reply, error) {
			next, reply, err := after(state, c)
			if err == nil {
				state = next
			}
			return reply, err
		})
		if err == nil {
			err = workflow.Await(ctx, func() bool {
				return workflow.GetInfo(ctx).GetContinueAsNewSuggested() && workflow.AllHandlersFinished(ctx)
			})
		}
		if err != nil {
			return err
		}
		return workflow.NewContinueAsNewError(ctx, name, state)
	}
}

// A Project is a folder of a repository, whether that is reached by SSH or HTTPS, as the runs of one task queue have it.
type Project struct {
	Client                    client.Client
	Queue, Repository, Prefix string
}

// A keeper reaches one of a project's workflows.
type keeper[State, Change, Reply any] struct {
	Project
	name string
}

func (p Project) workflowID(name string) string {
	repository := regexp.MustCompile(`^(\w+://)?([^/]*@)?|(\.git)?/*$`).ReplaceAllString(p.Repository, "")
	project := fmt.Sprintf("%q %q %q", p.Queue, strings.Replace(repository, ":", "/", 1), p.Prefix)
	return fmt.Sprintf("%s/%.8x", name, sha256.Sum256([]byte(project)))
}

func (p Project) unanswered(name string, err error) error {
	return fmt.Errorf("no worker of the task queue %q answers for %s: %w", p.Queue, name, err)
}

func (k keeper[State, Change, Reply]) change(ctx context.Context, c Change) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	start := client.StartWorkflowOptions{ID: k.workflowID(k.name), TaskQueue: k.Queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	update, err := k.Client.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{
		StartWorkflowOperation: k.Client.NewWithStartWorkflowOperation(start, k.name, *new(State)),
		UpdateOptions:          client.UpdateWorkflowOptions{UpdateName: changeUpdate, Args: []any{c}, WaitForStage: client.WorkflowUpdateStageCompleted},
	})
	if err != nil {
		return reply, k.unanswered(k.name, err)
	}
	err = update.Get(ctx, &reply)
	return reply, err
}

func (k keeper[State, Change, Reply]) read(ctx context.Context) (state State, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	reply, err := k.Client.QueryWorkflowWithOptions(ctx, &client.QueryWorkflowWithOptionsRequest{
		WorkflowID: k.workflowID(k.name), QueryType: listQuery, QueryRejectCondition: enums.QUERY_REJECT_CONDITION_NOT_OPEN,
	})
	switch {
	case errors.As(err, new(*serviceerror.NotFound)):
		return state, nil
	case err != nil:
		return state, k.unanswered(k.name, err)
	case reply.QueryRejected.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		return k.read(ctx)
	case reply.QueryRejected != nil: // it was ended from outside, and the next change begins anew
		return state, nil
	}
	err = reply.QueryResult.Get(&state)
	return state, err
}

// open describes a run's workflow, or returns nil if that has ended or is gone.
func (p Project) open(ctx context.Context, run string) (*client.WorkflowExecutionDescription, error) {
	described, err := p.Client.DescribeWorkflow(ctx, run, "")
	if errors.As(err, new(*serviceerror.NotFound)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if status := described.RawResponse.GetWorkflowExecutionInfo().GetStatus(); status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING && status != enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW {
		return nil, nil
	}
	return described, nil
}
