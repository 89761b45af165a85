package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/probe"
	"github.com/fleet/fleet/internal/suggest"
)

type runtimeCmd struct {
	List runtimeListCmd `cmd:"" default:"1" aliases:"ls" help:"Probe every runtime."`
	Add  runtimeAddCmd  `cmd:"" help:"Write a runtime to config.json, in place of any of that name."`
	Test runtimeTestCmd `cmd:"" help:"Probe one runtime or agent, and ask for its version."`
	Rm   runtimeRmCmd   `cmd:"" aliases:"remove" help:"Remove a runtime from config.json."`
}

type runtimeListCmd struct{}

func (runtimeListCmd) Run(a *app) error {
	return a.showProbes(probe.Targets(&a.host.Config.Ops, probe.Runtime))
}

type runtimeTestCmd struct {
	Name string `arg:"" help:"A runtime, an agent, an endpoint or a service."`
}

func (c *runtimeTestCmd) Run(a *app) error {
	targets := probe.Targets(&a.host.Config.Ops, probe.Runtime, probe.Agent, probe.Endpoint, probe.Service)
	var names []string
	for _, t := range targets {
		names = append(names, t.Name)
	}
	i := slices.Index(names, c.Name)
	if i < 0 {
		return usagef("there is no runtime or agent %q%s", c.Name, suggest.Hint(c.Name, names))
	}
	targets[i].Thorough = true
	results, err := probe.All(a.ctx, a.host, targets[i:i+1])
	if err != nil {
		return err
	}
	r := results[0]
	return a.conclude(r, r.OK, func() {
		a.printf("%s %s is %s", mark(r.OK), r.Name, explained(r.Status, r.Message))
		t := newTable(a.stdout)
		for _, row := range [][2]string{{"adapter", r.Adapter}, {"address", r.Address}, {"role", r.Role}, {"model", r.Model}, {"version", r.Version}, {"latency", fmt.Sprint(r.Millis, "ms")}} {
			if row[1] != "" {
				t.row("  "+row[0], row[1])
			}
		}
		t.flush()
	})
}

type runtimeRmCmd struct {
	Name string `arg:"" help:"A runtime's name."`
}

func (c *runtimeRmCmd) Run(a *app) error { return a.putRuntime(c.Name, nil) }

// putRuntime adds or replaces an entry, or with nil removes it. The others stay as they are written.
func (a *app) putRuntime(name string, entry json.RawMessage) error {
	done := "added"
	err := config.Update(a.host.Config.Home, "runtimes", func(old json.RawMessage) (json.RawMessage, error) {
		var runtimes []config.Runtime
		if err := json.Unmarshal(old, &runtimes); err != nil && old != nil {
			return nil, err
		}
		entries := []json.RawMessage{}
		for _, r := range runtimes {
			entries = append(entries, r.Entry)
		}
		switch i := slices.IndexFunc(runtimes, func(r config.Runtime) bool { return r.Name == name }); {
		case i < 0 && entry == nil:
			return nil, usagef("there is no runtime %q", name)
		case i < 0:
			entries = append(entries, entry)
		case entry == nil:
			entries, done = slices.Delete(entries, i, i+1), "removed"
		default:
			entries[i], done = entry, "replaced"
		}
		return json.Marshal(entries)
	})
	if err != nil {
		return err
	}
	return a.conclude(map[string]string{"runtime": name, "result": done}, true, func() { a.printf("%s the runtime %s", done, name) })
}
