package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/probe"
)

type healthCmd struct{}

func (healthCmd) Run(a *app) error {
	targets := probe.Everything(&a.host.Config.Ops)
	if len(targets) == 0 {
		return errors.New("nothing was checked: " + config.Path(a.host.Config.Home) + " names no gateway, agent, endpoint, runtime or service; see fleet init")
	}
	return a.showProbes(targets)
}

type agentsCmd struct{}

func (agentsCmd) Run(a *app) error {
	return a.showProbes(probe.Targets(&a.host.Config.Ops, probe.Agent, probe.Runtime))
}

func (a *app) showProbes(targets []probe.Target) error {
	results, err := probe.All(a.ctx, a.host, targets)
	if err != nil {
		return err
	}
	online := len(slices.DeleteFunc(slices.Clone(results), func(r probe.Result) bool { return !r.OK }))
	return a.conclude(results, online == len(results), func() {
		if len(results) == 0 {
			a.notef("there are none; fleet init and fleet runtime add write them to config.json")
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
