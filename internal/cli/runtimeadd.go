package cli

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/probe"
)

// A runtimeAddCmd encodes as its entry in config.json.
type runtimeAddCmd struct {
	Name           string            `json:"name" arg:"" help:"A name for it."`
	Adapter        string            `json:"adapter" arg:"" help:"openclaw, http, docker, process, or another of fleet adapters."`
	Port           int               `json:"port,omitempty" help:"openclaw: its port."`
	Host           string            `json:"host,omitempty" help:"openclaw: its host, by default 127.0.0.1."`
	URL            string            `json:"url,omitempty" help:"http: the address to probe."`
	VersionURL     string            `json:"versionUrl,omitempty" help:"http: an address that gives its version."`
	ExpectedStatus int               `json:"expectedStatus,omitempty" help:"http: the status when it is well, by default 200."`
	Method         string            `json:"method,omitempty" help:"http: by default GET."`
	Header         map[string]string `json:"headers,omitempty" mapsep:"none" placeholder:"NAME=VALUE" help:"http: a header to send."`
	TokenEnv       string            `json:"tokenEnv,omitempty" help:"The variable that holds its bearer token."`
	Token          string            `json:"token,omitempty" help:"The token itself, which is then in config.json."`
	Container      string            `json:"container,omitempty" help:"docker: its name or id."`
	Process        string            `json:"process,omitempty" help:"process: a regular expression for its whole name."`
	MatchFull      bool              `json:"matchFull,omitempty" help:"process: look anywhere in command lines."`
	Role           string            `json:"role,omitempty" help:"A label; --model gives another."`
	Model          string            `json:"model,omitempty" kong:"-"` // --model is a flag of every command
	Set            map[string]string `json:"-" mapsep:"none" placeholder:"KEY=VALUE" help:"Any other key, for a drop-in adapter."`
}

func (c *runtimeAddCmd) Run(a *app) error {
	ops := &a.host.Config.Ops
	if _, taken := ops.Agent(c.Name); taken || strings.TrimSpace(c.Name) == "" {
		return usagef("a runtime needs a name that no agent has, and %q is not one", c.Name)
	} else if c.ExpectedStatus != 0 && (c.ExpectedStatus < 100 || c.ExpectedStatus > 599) {
		return usagef("--expected-status: %d is not an HTTP status", c.ExpectedStatus)
	}
	if slices.ContainsFunc(a.flags, func(f config.Flag) bool { return f.Setting.Flag == "model" }) {
		c.Model = a.host.Config.Model
	}
	entry, keys, err := c.entry()
	var r config.Runtime
	if err := cmp.Or(err, json.Unmarshal(entry, &r)); err != nil {
		return usagef("--set: %v", err)
	}
	adapter, err := probe.Adapters(ops).For(r)
	if err != nil {
		return usagef("the runtime %s: %v", c.Name, err)
	}
	for _, key := range keys {
		if adapter.Path == "" && !slices.Contains(append(adapter.Keys, "name", "adapter", "role", "model"), key) {
			return usagef("the %s adapter has no use for %s", c.Adapter, key)
		}
	}
	return a.putRuntime(c.Name, entry)
}

func (c *runtimeAddCmd) entry() (entry json.RawMessage, keys []string, err error) {
	fields := map[string]any{}
	for key, text := range c.Set {
		fields[key] = text
	}
	if entry, err = json.Marshal(c); err == nil {
		err = json.Unmarshal(entry, &fields)
	}
	if err == nil && len(c.Set) > 0 {
		entry, err = json.Marshal(fields)
	}
	return entry, slices.Sorted(maps.Keys(fields)), err
}
