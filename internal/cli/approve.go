package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

type answerArgs struct {
	runArg  `embed:""`
	Stage   string   `help:"Which stage, if more than one is waiting."`
	Comment freeText `help:"A comment, which the workflow can read."`
	// Exact keeps an answer to one visit of a stage from reaching a later one.
	Exact bool `hidden:""`
}

// A freeText is a flag's value that may start with a hyphen, as a list item does.
type freeText string

func (t *freeText) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("it needs a value")
	}
	*t = freeText(token.String())
	return nil
}

type approveCmd struct {
	answerArgs `embed:""`
	Choice     freeText `help:"One of the question's choices."`
}

type rejectCmd struct {
	answerArgs `embed:""`
}

func (c *approveCmd) Run(a *app) error {
	return c.answer(a, func(w engine.Wait) (machine.Event, error) { return w.Approve(string(c.Choice), string(c.Comment)) })
}

func (c *rejectCmd) Run(a *app) error {
	return c.answer(a, func(w engine.Wait) (machine.Event, error) { return w.Reject(string(c.Comment)), nil })
}

func (c *answerArgs) answer(a *app, decide func(engine.Wait) (machine.Event, error)) error {
	r, err := a.host.Load(c.ID)
	if err != nil {
		return err
	}
	w, err := c.pick(r)
	if err != nil {
		return err
	}
	answer, err := decide(w)
	if err != nil {
		return runs.Usage(err)
	}
	return a.follow(r, func(w runs.Watcher) error { return r.Answer(a.ctx, answer, a.flags, w) })
}

// pick finds the one question that is meant, by its address or its stage's name.
func (c *answerArgs) pick(r *runs.Run) (engine.Wait, error) {
	waits, err := personWaits(r)
	if err != nil {
		return engine.Wait{}, err
	}
	if len(waits) == 0 {
		return engine.Wait{}, usagef("run %s is not waiting for a person; its status is %s", r.ID, r.Status)
	}
	var names []string
	for _, w := range waits {
		if w.At.String() == c.Stage {
			return w, nil
		}
		names = append(names, w.At.String())
	}
	waits = slices.DeleteFunc(waits, func(w engine.Wait) bool { return c.Exact || c.Stage != "" && !w.At.Within(c.Stage) })
	if len(waits) != 1 {
		return engine.Wait{}, usagef("say which with --stage; run %s is waiting at: %s", r.ID, strings.Join(names, ", "))
	}
	return waits[0], nil
}
