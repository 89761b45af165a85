// Package config resolves fleet's settings: a flag wins over the environment,
// which wins over config.json, which wins over the default.
package config

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/permission"
)

// A Config holds every setting. Settings says what each means.
type Config struct {
	Home       string // fleet's own folder
	JSON       bool
	Verbose    bool
	Unattended bool
	Detach     bool

	Provider        string
	Providers       map[string]Provider
	Fallback        string // "provider", "provider:model" or ":model"
	CLIPath, CLIURL string
	Model           string
	ModelRouting    map[string]string
	Effort          string
	Crew            string
	MaxWorkers      int
	MaxDepth        int

	Trust        definitions.Trust
	Team         Team
	Permissions  map[string]permission.Overrides // by agent type, or "*"
	Sandbox      Sandbox
	Budget       Budget
	Watchdog     Watchdog
	MCPServers   json.RawMessage
	MCP          MCP
	Instructions Instructions
	NPM          NPM
	Worktrees    Worktrees
	Session      Session
	Tasks        Tasks
	Server       Server
	Channels     Channels
	Retention    Retention
	Ops          Ops
	Temporal     Temporal

	workerEffort                   string
	contextTier, workerContextTier string
	workflowWatchdogOff            bool
	escalation                     bool
	yolo                           yolo
	file                           jsonObject
	sources                        map[any]Source // by the address of a field
}

// A Provider is an entry of "providers" in config.json.
type Provider struct {
	Type     string   `json:"type,omitempty"`
	Command  []string `json:"command,omitempty"`
	Model    string   `json:"model,omitempty"`
	Fallback string   `json:"fallback,omitempty"`
}

// Team says whether and from where a team's definitions are loaded.
type Team struct {
	Enabled, Trust bool
	Dir, MemberDir string
}

// Sandbox adjusts the kernel's confinement of agents and gates.
type Sandbox struct {
	Writable []string
	Off      bool
}

// A Budget limits a whole run. Zero is no limit.
type Budget struct {
	USD    float64
	Tokens int
	Time   time.Duration
}

// Watchdog says when a silent or slow agent is warned of, and stopped.
type Watchdog struct {
	Off, WarnOff, AbortOff, EscalationOff bool
	Warn, Abort, MaxTool, DefaultTimeout  time.Duration
	Hang                                  *time.Duration // nil when unset; 0 disables
	Retries                               int            // after a passing fault
}

// MCP says where MCP servers are looked for, beside MCPServers.
type MCP struct {
	Discover         bool
	TrustProject     *bool
	RecoveryAttempts int
}

// Instructions says which of a project's instruction files agents are given.
type Instructions struct {
	Enabled, Discover, InjectIntoWorkers bool
	Files, ExcludePatterns               []string
}

// NPM holds the npm settings that agents are given.
type NPM struct {
	Registry, Cache string
	PreferOffline   bool
}

// Worktrees says how isolated stages get a checkout of their own.
type Worktrees struct {
	Enabled            bool
	Directory          string
	SymlinkNodeModules bool
	Setup              string
	Copy               []string
	Reap               bool
	RetentionDays      int
	GitTimeout         time.Duration
}

// WorkerModel returns the model of an agent whose stage, crew and role name none.
func (c *Config) WorkerModel(agentType string) string {
	return cmp.Or(c.ModelRouting[agentType], c.Model)
}

// WorkerEffort returns the effort of an agent whose stage and role set none.
func (c *Config) WorkerEffort() string { return c.forWorkers(&c.workerEffort, &c.Effort) }

// WorkerLongContext reports whether agents ask for the 1M-token context window.
func (c *Config) WorkerLongContext() bool {
	return c.forWorkers(&c.workerContextTier, &c.contextTier) == longContext
}

// forWorkers prefers the workers' own setting, unless the general one comes from a stronger source.
func (c *Config) forWorkers(own, general *string) string {
	if c.sources[general].Tier > c.sources[own].Tier {
		return *general
	}
	return cmp.Or(*own, *general)
}
