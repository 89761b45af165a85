package probe

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/suggest"
)

// An Adapter probes one type of target.
type Adapter struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path,omitempty"` // of a drop-in
	// Keys are those that it reads, beside name, role and model. A drop-in may read any.
	Keys []string `json:"keys,omitempty"`

	check   func(config.Runtime) error
	address func(config.Runtime) string
	probe   func(context.Context, *runs.Host, Target) finding
}

// A Registry is the built-in adapters, and then the drop-ins.
type Registry []Adapter

// Adapters returns them all.
func Adapters(ops *config.Ops) Registry {
	type R = config.Runtime
	return withDropIns(ops.AdaptersDir, Registry{
		{
			Name: "openclaw", Description: "An OpenClaw gateway, by /health or /v1/models", Keys: []string{"port", "host", "token", "tokenEnv"},
			check: func(r R) error { return needs(r.Port > 0 && r.Port < 1<<16, "a port from 1 to 65535") }, address: R.Origin, probe: probeGateway,
		},
		{
			Name: "http", Description: "An address, by its status", Keys: []string{"url", "versionUrl", "expectedStatus", "method", "headers", "token", "tokenEnv"},
			check: func(r R) error { return needs(shownURL(r.URL) != "", "a url that begins with http:// or https://") }, address: func(r R) string { return shownURL(r.URL) }, probe: probeURL,
		},
		{
			Name: "docker", Description: "A container, by its state and health check", Keys: []string{"container"},
			check: func(r R) error { return needs(r.Container != "", "a container") }, address: func(r R) string { return r.Container }, probe: probeContainer,
		},
		{
			Name: "process", Description: "A process, inferred from its being there", Keys: []string{"process", "matchFull"},
			check: checkPattern, address: func(r R) string { return r.Process }, probe: probeProcess,
		},
		{
			Name: "systemd", Description: "The user's unit of that name, by its state",
			check: func(r R) error { return needs(r.Name != "", "a name") }, address: func(r R) string { return r.Name }, probe: probeUnit,
		},
	})
}

func needs(given bool, what string) error {
	if given {
		return nil
	}
	return fmt.Errorf("it needs %s", what)
}

// For returns an entry's adapter, if the entry has what that needs.
func (all Registry) For(r config.Runtime) (Adapter, error) {
	names := all.names()
	i := slices.Index(names, r.Adapter)
	if i < 0 {
		return Adapter{}, fmt.Errorf("there is no adapter %q among those of `fleet adapters`%s", r.Adapter, suggest.Hint(r.Adapter, names))
	}
	return all[i], all[i].check(r)
}

func (all Registry) names() (names []string) {
	for _, a := range all {
		names = append(names, a.Name)
	}
	return names
}
