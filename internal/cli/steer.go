package cli

import (
	"context"
	"errors"

	"github.com/fleet/fleet/internal/ops/dispatch"
)

type steerCmd struct {
	targetArg   `embed:""`
	Message     string `arg:"" help:"What to tell it."`
	timeoutFlag `embed:""`
	consent     `embed:""`
}

func (c *steerCmd) Run(a *app) error {
	limit, err := c.limit()
	if err != nil {
		return err
	}
	target, err := dispatch.Find(a.host, c.Target, c.Stage)
	if err != nil {
		return err
	}
	send, err := target.Steer(c.Message)
	if err != nil {
		return err
	} else if err := c.ask(a, "send this message to "+c.Target); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(a.ctx, limit)
	defer cancel()
	words := a.newSpeech()
	done, err := send(ctx, words.Saying)
	switch words.end(""); {
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New(c.Target + " did not answer in time; it may still have the message")
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(done)
	case done.Session != "":
		a.notef("Steered %s, in the session %s.", done.Agent, done.Session)
	default:
		a.notef("Steered %s, at %s of run %s.", done.Agent, done.Stage, done.Run)
	}
	return nil
}
