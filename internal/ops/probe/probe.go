// Package probe asks gateways, endpoints, containers, processes and services how they are.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// atOnce keeps probes within a process's usual limit of descriptors.
const atOnce = 512

// The statuses. Only Online is healthy.
const (
	Online      = "online"
	Starting    = "starting"
	Degraded    = "degraded"
	AuthFailed  = "auth_failed"
	Offline     = "offline"     // it answered, and is not well
	Unreachable = "unreachable" // it did not answer
	Unknown     = "unknown"     // it could not be checked
	Error       = "error"       // its entry or adapter is faulty
)

// The kinds of target.
const (
	Agent    = "agent"
	Endpoint = "endpoint"
	Runtime  = "runtime"
	Service  = "service"
)

// A Target is one thing to probe.
type Target struct {
	config.Runtime
	Kind    string
	Timeout time.Duration
	// Thorough also asks for its version, and tries a gateway's token.
	Thorough bool
}

// A Result is how a target is. It holds no secret.
type Result struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Adapter  string `json:"adapter"`
	Address  string `json:"address"`
	Role     string `json:"role,omitempty"`
	Model    string `json:"model,omitempty"`
	OK       bool   `json:"ok"`
	Status   string `json:"status"`
	Message  string `json:"message,omitempty"`
	Version  string `json:"version,omitempty"`
	Verified bool   `json:"verified" jsonschema:"the target itself answered"`
	Millis   int64  `json:"latencyMs"`
}

// A finding is what an adapter says, and what a drop-in prints.
type finding struct {
	Status, Message, Version string
	Verified                 bool
}

// Targets returns those of some kinds, in that order.
func Targets(ops *config.Ops, kinds ...string) (targets []Target) {
	for _, kind := range kinds {
		add := func(r config.Runtime, seconds float64) {
			r.Adapter = cmp.Or(r.Adapter, "openclaw")
			own := time.Duration(min(seconds, ops.AdapterSeconds) * float64(time.Second))
			targets = append(targets, Target{Runtime: r, Kind: kind, Timeout: cmp.Or(max(own, 0), ops.AdapterTimeout())})
		}
		switch kind {
		case Agent:
			for _, a := range ops.Standing() {
				add(config.Runtime{Agent: a}, 0)
			}
		case Endpoint:
			for _, e := range ops.Endpoints {
				add(config.Runtime{Agent: config.Agent{Name: cmp.Or(e.Name, shownURL(e.URL))}, Adapter: "http", URL: e.URL, ExpectedStatus: e.ExpectedStatus}, e.Timeout)
			}
		case Runtime:
			for _, r := range ops.Runtimes {
				add(r, 0)
			}
		case Service:
			for _, unit := range ops.Services {
				add(config.Runtime{Agent: config.Agent{Name: unit}, Adapter: "systemd"}, 0)
			}
		}
	}
	return targets
}

// Everything returns every target of the settings.
func Everything(ops *config.Ops) []Target { return Targets(ops, Agent, Endpoint, Runtime, Service) }

// All probes targets at once, each within its timeout. It fails only if ctx ends.
func All(ctx context.Context, h *runs.Host, targets []Target) ([]Result, error) {
	adapters, results := Adapters(&h.Config.Ops), make([]Result, len(targets))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, t := range targets {
		group.Go(func() error {
			results[i] = one(ctx, h, adapters, t)
			return ctx.Err()
		})
	}
	return results, group.Wait()
}

func one(ctx context.Context, h *runs.Host, adapters Registry, t Target) Result {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	began, address := time.Now(), ""
	var f finding
	if adapter, err := adapters.For(t.Runtime); err != nil {
		f = finding{Status: Error, Message: err.Error()}
	} else {
		address, f = adapter.address(t.Runtime), adapter.probe(ctx, h, t)
	}
	if f.Status != Online && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		f = finding{Status: Unreachable, Message: fmt.Sprint("no answer within ", t.Timeout)}
	}
	hide := h.Redactor.String
	return Result{
		Name: hide(t.Name), Kind: t.Kind, Adapter: t.Adapter, Address: hide(address), Role: t.Role, Model: t.Model, OK: f.Status == Online,
		Status: f.Status, Message: fmt.Sprintf("%.300s", hide(f.Message)), Version: fmt.Sprintf("%.80s", hide(f.Version)), Verified: f.Verified,
		Millis: time.Since(began).Milliseconds(),
	}
}
