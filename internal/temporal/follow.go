package temporal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
)

// A run is asked how it stands less often the longer nothing has happened.
const (
	shortestPause = 20 * time.Millisecond
	longestPause  = 2 * time.Second
)

// Begin implements runs.Course.
func (c *course) Begin(ctx context.Context, w runs.Watcher) (err error) {
	if c.spec.Start, err = c.send(ctx, w); err == nil {
		err = c.pack()
	}
	if err != nil {
		return err
	}
	options := client.StartWorkflowOptions{
		ID: c.spec.Run, TaskQueue: c.Settings.TaskQueue, WorkflowTaskTimeout: c.spec.TurnTimeout(), Memo: map[string]any{flow.ListingMemo: c.spec.Listing()},
	}
	if _, err := c.ExecuteWorkflow(ctx, options, flow.RunWorkflow, flow.Input{Spec: c.spec}); err != nil {
		return fmt.Errorf("cannot start the run on Temporal: %w", err)
	}
	_ = durable.WriteFile(c.latestFile(c.spec.Repository, c.spec.Prefix), []byte(c.spec.Run)) // the index will have it soon
	if err = c.follow(ctx, w, c.Live); errors.As(err, new(runs.RefusedError)) {
		if err := c.takeBack(ctx); err != nil {
			w.Note(fmt.Sprintf("what was sent under %s is still there: %v", ferry.RefsOf(c.spec.Run), err))
		}
	}
	return err
}

// GoOn implements runs.Course.
func (c *course) GoOn(ctx context.Context, r runs.Request, w runs.Watcher) error {
	if !c.run.Ended() {
		update, err := c.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
			WorkflowID: c.spec.Run, UpdateName: flow.GoOnUpdate, Args: []any{r}, WaitForStage: client.WorkflowUpdateStageCompleted,
		})
		if err == nil {
			err = update.Get(ctx, nil)
		}
		if refused, ok := errors.AsType[*temporal.ApplicationError](err); ok {
			return runs.Usage(errors.New(refused.Message()))
		} else if err != nil && (r.Answer != nil || !errors.As(err, new(*serviceerror.NotFound))) { // it may just have ended
			return err
		}
	}
	return c.follow(ctx, w, c.Live)
}

// Cancel implements runs.Course.
func (c *course) Cancel(ctx context.Context, w runs.Watcher) error {
	if err := c.CancelWorkflow(ctx, c.spec.Run, ""); err != nil && !errors.As(err, new(*serviceerror.NotFound)) {
		return err
	}
	return c.follow(ctx, w, func() bool { return !c.run.Ended() || c.Live() })
}

// follow shows the run for as long as it goes on, and then brings its changes here.
func (c *course) follow(ctx context.Context, w runs.Watcher, goesOn func() bool) error {
	if tell := c.run.UnderWay; tell != nil {
		c.run.UnderWay = nil
		tell()
	}
	c.watcher, c.run.Machine.Notify = w, w.Change
	defer func() { c.watcher, c.run.Machine.Notify = nil, nil }()
	for news, answered := time.Now(), true; ; {
		before := c.read
		err := c.run.CatchUp(w.Event)
		switch {
		case ctx.Err() != nil:
			w.Note(fmt.Sprintf("run %s goes on in Temporal; fleet resume %[1]s follows it, and fleet cancel %[1]s ends it", c.spec.Run))
			return ctx.Err()
		case errors.As(err, new(unanswered)) && answered:
			w.Note("waiting: " + err.Error())
		case errors.As(err, new(unanswered)):
		case err != nil:
			return err
		case !goesOn():
			if c.view.Trouble != "" {
				w.Note(c.view.Trouble)
			}
			return c.deliver(ctx, w)
		case c.read > before:
			news = time.Now()
		}
		answered = err == nil
		select {
		case <-ctx.Done():
		case <-time.After(min(shortestPause+time.Since(news)/10, longestPause)):
		}
	}
}
