package stages

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/intake"
	"github.com/fleet/fleet/internal/github"
	"github.com/fleet/fleet/internal/journal"
)

// Claims keeps a run's work items from other runs. See journal.Run.
type Claims interface {
	Claim(journal.Claim) error
	Claimed(step string) ([]value.Value, error)
}

// A listing is what an intake's step is asked for.
type listing struct {
	Files              string
	GitHub             *github.Request
	Limit, MaxAttempts int
}

// intake claims items, unless an earlier try at this visit has, and gives those that it holds.
func (x *Executor) intake(ctx context.Context, t *engine.Task, log io.Writer) engine.Outcome {
	step := intake.Claimant(t.At)
	held, err := x.Claims.Claimed(step)
	if err == nil && len(held) == 0 {
		if outcome := x.claim(ctx, t, step, log); !outcome.OK() {
			return outcome
		}
		held, err = x.Claims.Claimed(step)
	}
	if err != nil {
		return setback(err, t, log)
	}
	items, err := new(value.Decoder).Decode(value.Of(held))
	if err != nil {
		return setback(err, t, log)
	}
	return engine.Outcome{Output: items}
}

func (x *Executor) claim(ctx context.Context, t *engine.Task, step string, log io.Writer) (outcome engine.Outcome) {
	var l listing
	var items []any
	var source string
	err := convert(t.Inputs.Value, &l)
	switch {
	case err != nil:
	case l.GitHub != nil:
		source, items, err = x.issues(ctx, t, *l.GitHub)
	case l.Files != "":
		source = intake.Source(t.Step, "files", l.Files)
		items, err = intake.Files(x.Dir, l.Files)
	default:
		source = intake.ScriptSource(t.Step, t.Inputs)
		if items, outcome = x.printedItems(ctx, t, log); !outcome.OK() {
			return outcome
		}
	}
	if err != nil {
		return setback(err, t, log)
	}
	offers, err := intake.Rules{Step: t.Step, Params: t.Inputs.With}.Offers(items)
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	err = x.Claims.Claim(journal.Claim{
		Source: source, Step: step, Offers: offers,
		Limit: min(cmp.Or(l.Limit, plan.MaxItems), plan.MaxItems), MaxFailures: cmp.Or(l.MaxAttempts, intake.DefaultMaxAttempts),
	})
	if err != nil {
		return setback(err, t, log)
	}
	return engine.Outcome{}
}

func (x *Executor) issues(ctx context.Context, t *engine.Task, q github.Request) (source string, items []any, err error) {
	repository, err := x.caller(t).Open(ctx, q)
	if err != nil {
		return "", nil, err
	}
	issues, err := repository.Issues(ctx)
	items, _ = dataOf(issues).([]any)
	return intake.Source(t.Step, "github", strings.ToLower(repository.Repo)), items, err
}

func (x *Executor) printedItems(ctx context.Context, t *engine.Task, log io.Writer) ([]any, engine.Outcome) {
	outcome := x.run(ctx, t, log)
	printed, ok := outcome.Output.(string)
	if outcome.Output = nil; !outcome.OK() {
		return nil, outcome
	}
	items, err := intake.Parse([]byte(printed))
	if !ok {
		outcome.Failure = failed(machine.ReasonInvalidOutput, "it printed more than the limit of 64 MiB")
	} else if err != nil {
		outcome.Failure = failed(machine.ReasonInvalidOutput, "%v", err)
	}
	return items, outcome
}
