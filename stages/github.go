package stages

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/github"
	"github.com/fleet/fleet/internal/worktree"
)

// github makes one try at an action; the driver makes the next.
func (x *Executor) github(ctx context.Context, t *engine.Task, log io.Writer) engine.Outcome {
	var q github.Request
	if err := convert(t.Inputs.Value, &q); err != nil {
		return setback(err, t, log)
	}
	q.Message, q.Title, q.Body = x.Redactor.String(q.Message), x.Redactor.String(q.Title), x.Redactor.String(q.Body)
	resource, err := x.caller(t).Do(ctx, t.Step.Name, q)
	if err != nil {
		return setback(err, t, log)
	}
	output := dataOf(resource)
	fmt.Fprintln(log, value.Text(output))
	return engine.Outcome{Output: output}
}

func (x *Executor) caller(t *engine.Task) github.Caller {
	dir, visit := x.Dir, t.At
	visit.Attempt = 0
	return github.Caller{
		Env: x.environment(t), Dir: dir, Tag: x.tag(t), Visit: x.Run + "/" + visit.String(), StateDir: x.StateDir,
		Commit: func(ctx context.Context, message string) error {
			_, err := worktree.Commit(ctx, dir, message)
			return err
		},
	}
}

// setback turns an error into a hold, where waiting can help, or else a failure.
func setback(err error, t *engine.Task, log io.Writer) engine.Outcome {
	fmt.Fprintln(log, err)
	o := engine.Outcome{Failure: failed(machine.ReasonError, "%v", err)}
	s, ok := errors.AsType[*github.Setback](err)
	if !ok {
		return o
	}
	switch o.RetryAt = s.RetryAt; s.Kind {
	case github.LoggedOut:
		o.Hold = machine.Login
	case github.RateLimited:
		o.Hold = machine.RateLimit
	case github.Unavailable:
		o.Hold = machine.Transient
	case github.Conflict:
		o.Reason = machine.ReasonConflict
	case github.NoVerdict:
		if until := t.Inputs.Until; until.IsZero() || time.Now().Before(until) {
			o.Hold = machine.Review
		} else {
			o.Failure = failed(machine.ReasonTimeout, "no verdict came in time: %v", err)
		}
	}
	return o
}
