package cli

import (
	"strings"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/shorten"
)

type ledgerCmd struct {
	Agent   string `short:"a" help:"Only this agent's."`
	Outcome string `short:"o" help:"Only this outcome: pending, success, steered, failure, timeout or abandoned."`
	Type    string `short:"t" help:"Only this type of task."`
	Stages  bool   `help:"List the agent stages of workflows too."`
	Limit   uint   `short:"n" default:"50" help:"The most to list."`
	All     bool   `help:"List them all."`
}

func (c *ledgerCmd) Run(a *app) error {
	if c.All {
		c.Limit = 0
	}
	entries, err := ledger.List(a.host, ledger.Filter{Agent: c.Agent, Outcome: c.Outcome, Type: c.Type, Stages: c.Stages, Limit: int(c.Limit)})
	switch {
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(entries)
	case len(entries) == 0:
		a.notef("There are no such tasks. To dispatch one: fleet task AGENT PROMPT")
		return nil
	}
	t := newTable(a.stdout)
	t.row("TASK", "AGENT", "TYPE", "OUTCOME", "TOOK", "STEERS", "DISPATCHED", "PROMPT")
	for _, e := range entries {
		took, prompt := "-", shorten.To(strings.Join(strings.Fields(e.Prompt), " "), 72, "...")
		if e.Completed != nil {
			took = progress.Duration(e.Completed.Sub(e.Dispatched))
		}
		if e.Kind == journal.Ungated {
			e.Outcome += " (ungated)"
		}
		t.row(e.ID, e.Agent, e.Type, e.Outcome, took, e.Steers, e.Dispatched.Local().Format("2006-01-02 15:04"), prompt)
	}
	t.flush()
	return nil
}
