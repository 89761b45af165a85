package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/ops/probe"
)

type healthCmd struct{}

func (healthCmd) Run(a *app) error {
	return a.showProbes(probe.Everything(&a.host.Config.Ops))
}

type agentsCmd struct{}

func (agentsCmd) Run(a *app) error {
	return a.showProbes(probe.Targets(&a.host.Config.Ops, probe.Agent, probe.Runtime))
}

func (a *app) showProbes(targets []probe.Target) error {
	if named := a.host.Getenv("FLEET_CONFIG"); named != "" && !files.Exists(named) { // a slip there must not pass for good health
		return usagef("nothing was checked: FLEET_CONFIG names %s, which does not exist", named)
	}
	results, err := probe.All(a.ctx, a.host, targets)
	if err != nil {
		return err
	}
	online := len(slices.DeleteFunc(slices.Clone(results), func(r probe.Result) bool { return !r.OK }))
	return a.conclude(results, online == len(results), func() {
		if len(results) == 0 {
			a.notef("there is nothing to check; fleet init and fleet runtime add write entries to config.json")
			return
		}
		t := newTable(a.stdout)
		t.row("  NAME", "KIND", "STATUS", "LATENCY", "ADDRESS", "ROLE", "NOTE")
		for _, r := range results {
			if r.Kind == probe.Runtime {
				r.Kind = r.Adapter
			}
			role := strings.TrimSuffix(cmp.Or(r.Role, "-")+" ("+r.Model+")", " ()")
			t.row(mark(r.OK)+" "+r.Name, r.Kind, r.Status, fmt.Sprint(r.Millis, "ms"), r.Address, role, r.Message)
		}
		t.flush()
		a.printf("%d of %d online", online, len(results))
	})
}

func mark(well bool) string {
	if well {
		return "✓"
	}
	return "✗"
}
