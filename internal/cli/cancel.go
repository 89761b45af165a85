package cli

import (
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

type cancelCmd struct {
	runArg `embed:""`
}

func (c *cancelCmd) Run(a *app) error {
	r, err := a.host.Load(c.ID)
	if err != nil {
		return err
	}
	if !r.Ended() {
		if err := a.watch(r, func(w runs.Watcher) error { return r.Cancel(a.ctx, w) }); err != nil {
			return err
		}
	}
	if r.Machine.Status != machine.Cancelled {
		return usagef("run %s had already %s", r.ID, r.Machine.Status)
	}
	report, err := r.Report(a.wantsJSON())
	if err != nil {
		return err
	}
	if a.noteSummary(report); a.wantsJSON() {
		return a.printJSON(report)
	}
	return nil
}
