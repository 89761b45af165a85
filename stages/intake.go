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
	// Inherit is Claim for the items that a fork reuses. It fails if another run is at work on one.
	Inherit(journal.Claim) error
	Claimed(step string) ([]value.Value, error)
}

// A listing is what an intake's step is asked for.
type listing struct {
	Files              string
	GitHub             *github.Request
	Limit, MaxAttempts int

	source     string
	repository *github.Repository // with GitHub
}

func (x *Executor) listingOf(ctx context.Context, t *engine.Task) (l listing, err error) {
	switch err = convert(t.Inputs.Value, &l); {
	case err != nil:
	case l.GitHub != nil:
		if l.repository, err = x.caller(t).Open(ctx, *l.GitHub); err == nil {
			l.source = intake.Source(t.Step, "github", strings.ToLower(l.repository.Repo))
		}
	case l.Files != "":
		l.source = intake.Source(t.Step, "files", l.Files)
	default:
		l.source = intake.ScriptSource(t.Step, t.Inputs)
	}
	return l, err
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
	var items []any
	l, err := x.listingOf(ctx, t)
	switch {
	case err != nil:
	case l.GitHub != nil:
		items, err = l.issues(ctx, t.Warn)
	case l.Files != "":
		items, err = intake.Files(x.Dir, l.Files)
	default:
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
		Source: l.source, Step: step, Offers: offers,
		Limit: min(cmp.Or(l.Limit, plan.MaxItems), plan.MaxItems), MaxFailures: cmp.Or(l.MaxAttempts, intake.DefaultMaxAttempts),
	})
	if err != nil {
		return setback(err, t, log)
	}
	return engine.Outcome{}
}

// Reclaim claims the items of an intake's outcome that a fork reuses, and returns that outcome or a failure.
func (x *Executor) Reclaim(ctx context.Context, t *engine.Task, reused engine.Outcome) engine.Outcome {
	items, _ := reused.Output.([]any)
	if len(items) == 0 {
		return reused
	}
	unfiltered := *t.Step
	unfiltered.Filter = nil
	offers, err := intake.Rules{Step: &unfiltered, Params: t.Inputs.With}.Offers(items)
	l, unnamed := x.space(t).listingOf(ctx, t)
	if err = cmp.Or(err, unnamed); err == nil {
		err = x.Claims.Inherit(journal.Claim{Source: l.source, Step: intake.Claimant(t.At), Offers: offers})
	}
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	return reused
}

func (l listing) issues(ctx context.Context, warn func(string)) ([]any, error) {
	issues, err := l.repository.Issues(ctx, warn)
	items, _ := dataOf(issues).([]any)
	return items, err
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
