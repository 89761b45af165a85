package cli

import (
	"cmp"
	"strings"

	"github.com/fleet/fleet/internal/ops/probe"
)

type adaptersCmd struct{}

type adapterJSON struct {
	probe.Adapter
	Bindings []string `json:"bindings"`
}

func (adaptersCmd) Run(a *app) error {
	ops, bound := &a.host.Config.Ops, map[string][]string{}
	adapters, well := probe.Adapters(ops), true
	for _, t := range probe.Everything(ops) {
		bound[t.Adapter] = append(bound[t.Adapter], t.Name)
		if _, err := adapters.For(t.Runtime); err != nil {
			a.notef("fleet: the %s %s: %v", t.Kind, t.Name, err)
			well = false
		}
	}
	var list []adapterJSON
	for _, adapter := range adapters {
		list = append(list, adapterJSON{adapter, append([]string{}, bound[adapter.Name]...)})
	}
	return a.conclude(list, well, func() {
		t := newTable(a.stdout)
		t.row("ADAPTER", "PROBES", "USED BY")
		for _, l := range list {
			t.row(l.Name, cmp.Or(l.Path, l.Description), cmp.Or(strings.Join(l.Bindings, ", "), "-"))
		}
		t.flush()
	})
}
