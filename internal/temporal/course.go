package temporal

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/vault"
)

// queryTimeout leaves a worker time to replay a run that it does not have in memory.
const queryTimeout = 20 * time.Second

// A course is the runs.Course of one run: it folds the run's record here, as the workflow does there.
type course struct {
	*Service
	spec   flow.Spec
	stored *journal.Run
	run    *runs.Run
	values *vault.Values

	read    int       // entries so far
	view    flow.View // the latest
	ended   bool      // that view is the workflow's result
	start   ferry.Snapshot
	heads   map[string]flow.Head // by the branch of their Space
	reapply string               // for the next event

	logs    map[machine.Address]bool // that have been begun; nil unless they are kept
	watcher runs.Watcher             // while it is followed
}

func (s *Service) course(spec flow.Spec) (_ *course, err error) {
	c := &course{Service: s, spec: spec, stored: journal.Elsewhere(s.home, spec.Run, spec.Header), heads: map[string]flow.Head{}}
	cache := ferry.Repo{GitDir: filepath.Join(c.stored.Dir(), "values.git"), URL: spec.Repository, Cache: true}
	c.values, err = s.Values(context.WithoutCancel(s.ctx), spec, cache)
	return c, runs.Usage(err)
}

func (c *course) Get(key string) ([]byte, error) { return c.values.Get(key) }
func (c *course) Live() bool                     { return c.view.Live || c.read == 0 }
func (c *course) KeepLogs()                      { c.logs = map[machine.Address]bool{} }

// An unanswered error says that a run could not be asked how it stands. It may be a moment later.
type unanswered struct{ error }

// ask returns the run's view. While the workflow is open that takes a worker.
func (c *course) ask() (v flow.View, err error) {
	ctx, cancel := context.WithTimeout(c.ctx, queryTimeout)
	defer cancel()
	reply, err := c.QueryWorkflowWithOptions(ctx, &client.QueryWorkflowWithOptionsRequest{
		WorkflowID: c.spec.Run, QueryType: flow.ViewQuery, Args: []any{c.read}, QueryRejectCondition: enums.QUERY_REJECT_CONDITION_NOT_OPEN,
	})
	switch {
	case c.ctx.Err() != nil:
		return v, c.ctx.Err()
	case err != nil:
		return v, unanswered{fmt.Errorf("no worker answers for run %s (%w); does one serve the task queue %q, with the same %s?", c.spec.Run, err, c.Settings.TaskQueue, vault.KeyVariable)}
	case reply.QueryRejected == nil:
		return v, reply.QueryResult.Get(&v)
	case reply.QueryRejected.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		return c.ask()
	}
	if err := c.GetWorkflow(ctx, c.spec.Run, "").Get(ctx, &v); err != nil {
		return v, fmt.Errorf("run %s was ended from outside fleet: %w", c.spec.Run, err)
	}
	c.ended = true
	return v, nil
}

// Read implements runs.Course.
func (c *course) Read(apply func(machine.Event) error) (err error) {
	for more := !c.ended; more; more = c.view.More {
		view, err := c.ask()
		if err != nil {
			return err
		}
		for _, segment := range view.Segments {
			if entries, err := segment.From(c.values, c.read); err != nil {
				return err
			} else if err := c.take(entries, apply); err != nil {
				return err
			}
		}
		if err := c.take(view.Entries, apply); err != nil {
			return err
		}
		c.view = view
	}
	l := c.view.Listing
	c.stored.Status, c.stored.Summary = l.Status, journal.Summary{Reason: l.Reason, Usage: l.Usage, Stopped: l.Stopped}
	if c.view.Refusal != "" {
		return runs.RefusedError{Problems: definitions.Problems{{Message: fmt.Sprintf("a worker refused run %s: %s", c.spec.Run, c.view.Refusal)}}}
	}
	return nil
}

func (c *course) take(entries []flow.Parcel, apply func(machine.Event) error) error {
	for _, parcel := range entries {
		var e flow.Entry
		err := parcel.Unpack(c.values, &e)
		switch {
		case err != nil:
		case e.Event != nil:
			if result := e.Event.Result; result != nil {
				if result.Output = c.localise(result.Output); result.Reapply != "" {
					result.Reapply = c.reapply
				}
			}
			e.Event.Outputs = c.localise(e.Event.Outputs)
			err = apply(*e.Event)
		case e.Step != nil:
			err = c.keep(e.Step)
		default:
			c.moveHead(*e.Head)
		}
		if err != nil {
			return err
		}
		c.read++
	}
	return nil
}

// localise shows run.workspace as the checkout that the run began from. A value that is kept by reference stays as it is.
func (c *course) localise(v value.Value) value.Value {
	here := value.Of(c.spec.Workspace)
	return bytes.ReplaceAll(v, []byte(flow.Place(c.spec.Run, flow.Workspace)), here[1:len(here)-1])
}

func (c *course) moveHead(h flow.Head) {
	if len(c.heads) == 0 {
		c.start = h.Snapshot
	}
	h.Stage = cmp.Or(h.Stage, c.heads[h.Space.Branch].Stage)
	if c.heads[h.Space.Branch] = h; h.Commit == "" {
		delete(c.heads, h.Space.Branch)
	}
}
