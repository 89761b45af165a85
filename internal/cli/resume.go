package cli

import "github.com/fleet/fleet/internal/runs"

type resumeCmd struct {
	runArg `embed:""`
}

func (c *resumeCmd) Run(a *app) error {
	r, err := a.host.Load(c.ID)
	if err != nil {
		return err
	}
	if r.Ended() {
		a.notef("there is nothing to resume: the run has ended")
	}
	return a.follow(r, func(w runs.Watcher) error { return r.Resume(a.ctx, a.flags, w) })
}
