package cli

import (
	"cmp"
	"time"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

type runsCmd struct {
	All   bool `help:"List the runs of every project."`
	Limit uint `short:"n" default:"100" help:"List at most this many, newest first; 0 for no limit."`
}

func (c *runsCmd) Run(a *app) error {
	limit := cmp.Or(int(c.Limit), -1)
	listings, err := c.list(a.host, limit)
	if err != nil {
		return err
	}
	if len(listings) == limit {
		a.notef("these are the latest %d; --limit 0 lists them all", limit)
	}
	if a.wantsJSON() {
		return a.printJSON(listings)
	}
	c.print(a, listings)
	return nil
}

func (c *runsCmd) list(h *runs.Host, limit int) ([]runs.Listing, error) {
	if h.Remote != nil {
		return h.Remote.List(c.All, limit)
	}
	store, err := h.Store()
	if err != nil {
		return nil, err
	}
	workspace := h.Workspace()
	if c.All {
		workspace = ""
	}
	stored, err := store.List(workspace, limit)
	listings := make([]runs.Listing, len(stored))
	for i, r := range stored {
		listings[i] = runs.ListingOf(r)
	}
	return listings, err
}

func (c *runsCmd) print(a *app, listings []runs.Listing) {
	if len(listings) == 0 {
		a.notef("there are no runs here yet")
		return
	}
	t := newTable(a.stdout)
	row := func(workspace string, cells ...any) {
		if c.All {
			cells = append(cells, workspace)
		}
		t.row(cells...)
	}
	row("WORKSPACE", "RUN", "WORKFLOW", "STATUS", "STARTED", "TOOK", "COST")
	for _, l := range listings {
		took, cost := "-", "-"
		if !l.Stopped.IsZero() {
			took = progress.Duration(l.Stopped.Sub(l.Started))
		}
		if l.Usage.AgentCalls > 0 {
			cost = progress.Cost(l.Usage)
		}
		row(l.Workspace, l.Run, l.Workflow, progress.Outcome(l.Status, l.Reason), l.Started.Local().Format(time.DateTime), took, cost)
	}
	t.flush()
}
