// Package config resolves fleet's settings: a flag wins over the environment,
// which wins over config.json, which wins over the default.
package config

import (
	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// A Config holds every setting.
type Config struct {
	Home string // fleet's own folder
	JSON bool

	Provider   string
	Providers  map[string]Provider
	Model      string
	Effort     string
	Crew       string
	MaxWorkers int
	MaxDepth   int
	Trust      definitions.Trust
}

// A Provider is an entry of "providers" in config.json.
type Provider struct {
	Type    string   `json:"type"`
	Command []string `json:"command"`
}

// A Setting says where one field of Config comes from. Any source may be absent.
type Setting struct {
	Flag, Short string
	Env         string
	Key         string // a dotted path in config.json
	Default     string
	Value       string // what help calls the flag's value; "" for a switch
	Help        string
	Choices     []string
	// Strict makes a malformed value an error, where it would be a warning.
	Strict bool
	// Kept settings, if given as flags, stay with a run when it is resumed.
	Kept bool
	// Selects marks a setting that decides which definition a name means.
	Selects bool
	field   func(*Config) any
}

// Settings is the table of them all.
var Settings = []Setting{
	{Flag: "json", Help: "Print the result as JSON.", field: func(c *Config) any { return &c.JSON }},
	{Flag: "provider", Key: "provider", Value: "NAME", Kept: true, Help: "The agent to use: claude, or an entry of providers.", field: func(c *Config) any { return &c.Provider }},
	{Key: "providers", Strict: true, Help: "More providers, by name.", field: func(c *Config) any { return &c.Providers }},
	{Flag: "model", Short: "m", Key: "model", Value: "NAME", Kept: true, Help: "The model, unless a stage or role names one.", field: func(c *Config) any { return &c.Model }},
	{Flag: "effort", Short: "e", Key: "workerReasoningEffort", Value: "LEVEL", Choices: plan.Efforts, Kept: true, Help: "The reasoning effort, unless a stage or role sets one.", field: func(c *Config) any { return &c.Effort }},
	{Flag: "crew", Key: "crew", Value: "NAME", Selects: true, Help: "The active crew.", field: func(c *Config) any { return &c.Crew }},
	{Flag: "max-workers", Key: "maxWorkers", Value: "N", Default: "12", Kept: true, Help: "The most agents and commands at once.", field: func(c *Config) any { return &c.MaxWorkers }},
	{Env: "AGENTS_FLEET_SUBGRAPH_MAX_DEPTH", Default: "5", Help: "How deep workflows may call one another.", field: func(c *Config) any { return &c.MaxDepth }},
	{Flag: "trust-project-skills", Env: "AGENTS_FLEET_TRUST_PROJECT_SKILLS", Key: "skillsDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Load the project's roles, skills and crews.", field: func(c *Config) any { return &c.Trust.Skills }},
	{Flag: "trust-project-gates", Env: "AGENTS_FLEET_TRUST_PROJECT_GATES", Key: "gateDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Load the project's gates, and let its workflows do more than read.", field: func(c *Config) any { return &c.Trust.Gates }},
	{Flag: "trust-project-workflows", Env: "AGENTS_FLEET_TRUST_PROJECT_WORKFLOWS", Key: "workflowDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Give the project's workflows /commands (on by default).", field: func(c *Config) any { return &c.Trust.Commands }},
}

// Negatable reports whether --no-FLAG turns the setting off.
func (s *Setting) Negatable() bool {
	_, ok := s.field(&Config{}).(**bool)
	return ok
}
