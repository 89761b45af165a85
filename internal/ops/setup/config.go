// Package setup finds what OpenClaw has on this machine, and puts fleet on PATH.
package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tailscale/hujson"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/probe"
	"github.com/fleet/fleet/internal/runs"
)

// OpenClawDir returns the folder of OpenClaw's own files.
func OpenClawDir() string {
	home, _ := os.UserHomeDir() // then nothing is found in it
	return filepath.Join(cmp.Or(home, os.DevNull), ".openclaw")
}

// Settings are those of a first config.json.
type Settings struct {
	Workspace string            `json:"workspace,omitempty"`
	Gateway   config.Agent      `json:"gateway,omitzero"`
	Agents    []config.Agent    `json:"agents"`
	Endpoints []config.Endpoint `json:"endpoints"`
	Repos     []config.Repo     `json:"repos"`
}

// Detect looks for gateways on ports of 127.0.0.1, by default the usual ones. The first that answers is the main one.
func Detect(ctx context.Context, h *runs.Host, ports []int) (Settings, error) {
	var own struct {
		Workspace string
		Gateway   struct{ Port int }
		Agents    struct{ Defaults struct{ Workspace string } }
	}
	text, _ := os.ReadFile(filepath.Join(OpenClawDir(), "openclaw.json")) // it only gives hints
	if text, err := hujson.Standardize(text); err == nil {
		_ = json.Unmarshal(text, &own)
	}
	if len(ports) == 0 {
		ports = []int{cmp.Or(own.Gateway.Port, 18789), 48391}
		for port := 48400; port < 48700; port += 10 {
			ports = append(ports, port)
		}
	}
	var targets []probe.Target
	for i, port := range ports {
		if !slices.Contains(ports[:i], port) {
			agent := config.Agent{Name: fmt.Sprint("agent-", port), Port: port, TokenEnv: fmt.Sprintf("FLEET_AGENT_%d_TOKEN", port)}
			targets = append(targets, probe.Target{Runtime: config.Runtime{Agent: agent, Adapter: "openclaw"}, Timeout: min(h.Config.Ops.AdapterTimeout(), 3*time.Second)})
		}
	}
	results, err := probe.All(ctx, h, targets)
	s := Settings{Workspace: cmp.Or(own.Workspace, own.Agents.Defaults.Workspace), Agents: []config.Agent{}, Endpoints: []config.Endpoint{}, Repos: []config.Repo{}}
	for i, r := range results {
		switch {
		case !r.OK && r.Status != probe.AuthFailed:
		case s.Gateway.Port == 0:
			s.Gateway = config.Agent{Name: "coordinator", Port: targets[i].Port, Role: "coordinator"}
		default:
			s.Agents = append(s.Agents, targets[i].Agent)
		}
	}
	return s, err
}

// Create writes the settings to a file, unless there is one.
func (s Settings) Create(path string) (created bool, err error) {
	text, err := json.MarshalIndent(s, "", "  ")
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return false, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = f.Write(append(text, '\n'))
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return false, errors.Join(err, os.Remove(path))
	}
	return true, nil
}
