package cli

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

type answerArgs struct {
	runArg  `embed:""`
	Stage   string `help:"Which stage, if more than one is waiting."`
	Comment string `help:"A comment, which the workflow can read."`
}

type approveCmd struct {
	answerArgs `embed:""`
	Choice     string `help:"One of the question's choices."`
}

type rejectCmd struct {
	answerArgs `embed:""`
}

func (c *approveCmd) Run(a *app) error {
	return c.answer(a, func(w engine.Wait) (machine.Event, error) { return w.Approve(c.Choice, c.Comment) })
}

func (c *rejectCmd) Run(a *app) error {
	return c.answer(a, func(w engine.Wait) (machine.Event, error) { return w.Reject(c.Comment), nil })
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
	waits = slices.DeleteFunc(waits, func(w engine.Wait) bool { return c.Stage != "" && !w.At.Within(c.Stage) })
	if len(waits) != 1 {
		return engine.Wait{}, usagef("say which with --stage; run %s is waiting at: %s", r.ID, strings.Join(names, ", "))
	}
	return waits[0], nil
}
