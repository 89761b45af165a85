package cli

import (
	"errors"
	"fmt"

	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
)

type resumeCmd struct {
	runArg `embed:""`
}

func (c *resumeCmd) Run(a *app) error {
	r, err := a.host.Load(c.ID)
	if errors.Is(err, journal.ErrNoRun) {
		if session, missing := coordinator.Find(a.host, c.ID, false); missing == nil {
			err = fmt.Errorf("%w. For the conversation: `fleet --resume %s`", err, session.ID)
		}
	}
	if err != nil {
		return err
	}
	if r.Ended() {
		a.notef("there is nothing to resume: the run has ended")
	}
	return a.follow(r, func(w runs.Watcher) error { return r.Resume(a.ctx, a.flags, w) })
}
