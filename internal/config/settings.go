package config

import (
	"slices"
	"time"

	"github.com/fleet/fleet/engine/plan"
)

// A Setting says where one field of Config comes from. Any source may be absent.
type Setting struct {
	Flag, Short string
	Env         string
	OverEnv     string // a second variable, which wins over Env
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
	// Frozen marks a flag whose effect is fixed when a run begins.
	Frozen bool

	field    func(*Config) any
	shape    string            // what an object or a list of them must look like
	zero     bool              // a number may be 0
	millis   bool              // a duration is written as a number of milliseconds
	clamp    [2]time.Duration  // the range that a duration is brought into
	inverted bool              // the field holds the opposite of the switch
	digit    bool              // the variable takes only 1 or 0
	means    map[string]string // another spelling of an earlier setting, and what its values stand for
}

const (
	prefix      = "AGENTS_FLEET_"
	longContext = "long_context"
)

// Settings is the table of them all.
var Settings = slices.Concat(runSettings, sessionSettings, taskSettings, serverSettings, channelSettings, retentionSettings, opsSettings, temporalSettings)

var runSettings = []Setting{
	{Flag: "json", Help: "Print the result as JSON.", field: func(c *Config) any { return &c.JSON }},
	{Flag: "verbose", Short: "v", Env: prefix + "VERBOSE_TOOL_ARGS", Key: "verbose", Help: "Echo the output of agents and commands in the progress.", field: func(c *Config) any { return &c.Verbose }},
	{Flag: "detach", Help: "Leave a run going in the background, and print its id.", field: func(c *Config) any { return &c.Detach }},
	{Flag: "unattended", Env: prefix + "UNATTENDED", Help: "Never prompt, even at a terminal.", field: func(c *Config) any { return &c.Unattended }},

	{Flag: "provider", Key: "provider", Value: "NAME", Kept: true, Help: "The agent to use: a built-in one, or an entry of providers.", field: func(c *Config) any { return &c.Provider }},
	{Key: "providers", Strict: true, Help: "More providers, by name.", field: func(c *Config) any { return &c.Providers }},
	{Flag: "fallback", Key: "fallback", Value: "NAME", Kept: true, Help: "What to use when the provider cannot: PROVIDER, PROVIDER:MODEL or :MODEL.", field: func(c *Config) any { return &c.Fallback }},
	{Flag: "cli-path", Value: "PATH", Kept: true, Help: "The Copilot CLI to start.", field: func(c *Config) any { return &c.CLIPath }},
	{Flag: "cli-url", Value: "URL", Kept: true, Help: "A running Copilot CLI server to use.", field: func(c *Config) any { return &c.CLIURL }},
	{Flag: "model", Short: "m", Key: "model", Value: "NAME", Kept: true, Help: "The model, unless a stage, crew, role or modelRouting names one.", field: func(c *Config) any { return &c.Model }},
	{Key: "modelRouting", Help: "The model of each agent type.", field: func(c *Config) any { return &c.ModelRouting }},
	{Flag: "effort", Short: "e", Key: "reasoningEffort", Value: "LEVEL", Choices: plan.Efforts, Kept: true, Help: "The reasoning effort, unless a stage or role sets one.", field: func(c *Config) any { return &c.Effort }},
	{Key: "workerReasoningEffort", Choices: plan.Efforts, Help: "The reasoning effort of agents; it wins over the key reasoningEffort.", field: func(c *Config) any { return &c.workerEffort }},
	{Flag: "context-tier", Key: "contextTier", Value: "TIER", Default: "default", Choices: []string{"default", longContext}, Kept: true, Help: "The context window: default (200k tokens) or long_context (1M).", field: func(c *Config) any { return &c.contextTier }},
	{Flag: "context-window", Value: "SIZE", Choices: []string{"200k", "1m"}, means: map[string]string{"200k": "default", "1m": longContext}, Kept: true, Help: "--context-tier by size: 200k or 1m.", field: func(c *Config) any { return &c.contextTier }},
	{Flag: "long-context", Choices: []string{"true", "false"}, means: map[string]string{"false": "default", "true": longContext}, Kept: true, Help: "Short for --context-tier long_context.", field: func(c *Config) any { return &c.contextTier }},
	{Flag: "worker-context-tier", Key: "workerContextTier", Value: "TIER", Choices: []string{"default", longContext}, Kept: true, Help: "The context window of agents; it wins over the general one.", field: func(c *Config) any { return &c.workerContextTier }},
	{Flag: "crew", Key: "crew", Value: "NAME", Selects: true, Help: "The active crew.", field: func(c *Config) any { return &c.Crew }},

	{Flag: "max-workers", Key: "maxWorkers", Value: "N", Default: "12", Kept: true, Help: "The most agents and commands at once.", field: func(c *Config) any { return &c.MaxWorkers }},
	{Env: prefix + "SUBGRAPH_MAX_DEPTH", Default: "5", Help: "How deep workflows may call one another.", field: func(c *Config) any { return &c.MaxDepth }},
	{Flag: "budget-usd", Key: "budget.usd", Value: "DOLLARS", zero: true, Strict: true, Kept: true, Help: "The most that a run may cost; 0 for no limit.", field: func(c *Config) any { return &c.Budget.USD }},
	{Flag: "budget-tokens", Key: "budget.tokens", Value: "N", zero: true, Strict: true, Kept: true, Help: "The most tokens that a run may use; 0 for no limit.", field: func(c *Config) any { return &c.Budget.Tokens }},
	{Flag: "budget-time", Key: "budget.time", Value: "DURATION", zero: true, Strict: true, Kept: true, Help: "The longest that a run may work, as in 90m; 0 for no limit.", field: func(c *Config) any { return &c.Budget.Time }},

	{Env: prefix + "WATCHDOG_DISABLED", Help: "Turn every watchdog off.", field: func(c *Config) any { return &c.Watchdog.Off }},
	{Env: prefix + "WORKFLOW_WATCHDOG_DISABLED", Help: "The same: either turns them off.", field: func(c *Config) any { return &c.workflowWatchdogOff }},
	{Env: prefix + "STALL_WARN_DISABLED", Help: "Do not warn of a silent agent.", field: func(c *Config) any { return &c.Watchdog.WarnOff }},
	{Env: prefix + "AUTO_ABORT_DISABLED", Help: "Do not stop a silent agent.", field: func(c *Config) any { return &c.Watchdog.AbortOff }},
	{Env: prefix + "AUTOPILOT_ESCALATION", Default: "true", inverted: true, Help: "Say so when a run is stuck.", field: func(c *Config) any { return &c.Watchdog.EscalationOff }},
	{Env: prefix + "STALL_WARN_THRESHOLD_MS", OverEnv: prefix + "WORKFLOW_WATCHDOG_THRESHOLD_MS", Default: "60000", millis: true, Help: "The silence after which an agent is warned of.", field: func(c *Config) any { return &c.Watchdog.Warn }},
	{Env: prefix + "AUTO_ABORT_THRESHOLD_MS", OverEnv: prefix + "WORKFLOW_AUTO_ABORT_THRESHOLD_MS", Key: "heartbeat.stallTimeoutMs", Default: "600000", millis: true, Help: "The silence after which an agent is stopped, unless its stage sets idleTimeout.", field: func(c *Config) any { return &c.Watchdog.Abort }},
	{Env: prefix + "HEARTBEAT_MAX_TOOL_RUNTIME_MS", Default: "1800000", millis: true, clamp: [2]time.Duration{time.Minute, 24 * time.Hour}, Help: "How long one tool call counts as activity; held between a minute and a day.", field: func(c *Config) any { return &c.Watchdog.MaxTool }},
	{Env: prefix + "STAGE_SPAWN_TIMEOUT_MS", Default: "1800000", millis: true, Help: "The timeout of a stage when neither it nor its workflow sets one.", field: func(c *Config) any { return &c.Watchdog.DefaultTimeout }},
	{Env: "FLEET_TRANSIENT_RETRIES", Key: "transientRetries", Default: "8", zero: true, Help: "How often a step is tried again after a server or network error; 8 takes about two minutes, and 20 an hour.", field: func(c *Config) any { return &c.Watchdog.Retries }},
	{Flag: "hang-threshold-ms", Env: prefix + "HANG_THRESHOLD_MS", OverEnv: prefix + "WORKFLOW_HANG_THRESHOLD_MS", Value: "MS", millis: true, zero: true, Kept: true, Help: "The hard limit on an agent's work; 0 for none.", field: func(c *Config) any { return &c.Watchdog.Hang }},

	{Flag: "trust-project-skills", Env: prefix + "TRUST_PROJECT_SKILLS", Key: "skillsDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Load the project's roles, skills and crews.", field: func(c *Config) any { return &c.Trust.Skills }},
	{Flag: "trust-project-gates", Env: prefix + "TRUST_PROJECT_GATES", Key: "gateDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Load the project's gates, and let its workflows do more than read.", field: func(c *Config) any { return &c.Trust.Gates }},
	{Flag: "trust-project-intake", Env: prefix + "TRUST_PROJECT_INTAKE", Key: "intakeDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Load the project's intakes.", field: func(c *Config) any { return &c.Trust.Intake }},
	{Flag: "trust-project-workflows", Env: prefix + "TRUST_PROJECT_WORKFLOWS", Key: "workflowDiscovery.trustProjectSources", Strict: true, Selects: true, Help: "Give the project's workflows /commands (on by default).", field: func(c *Config) any { return &c.Trust.Commands }},
	{Flag: "trust-project-mcp", Env: prefix + "MCP_TRUST_PROJECT", Key: "mcpDiscovery.trustProjectSources", Strict: true, Help: "Load the project's MCP servers.", field: func(c *Config) any { return &c.MCP.TrustProject }},
	{Flag: "team", Env: prefix + "TEAM", digit: true, Selects: true, Help: "Load the team's definitions, from the repository that .fleet/team.toml names.", field: func(c *Config) any { return &c.Team.Enabled }},
	{Flag: "trust-team", Env: prefix + "TRUST_TEAM", Strict: true, Selects: true, Help: "Trust the team's repository as it is now.", field: func(c *Config) any { return &c.Team.Trust }},
	{Env: prefix + "TEAM_DIR", Help: "With --team, a folder to use in place of the team's repository.", field: func(c *Config) any { return &c.Team.Dir }},
	{Env: prefix + "TEAM_MEMBER_DIR", Help: "With --team, a folder to use as the member's own part.", field: func(c *Config) any { return &c.Team.MemberDir }},

	{Flag: "sandbox", Key: "sandbox.enabled", Default: "true", inverted: true, Strict: true, Help: "Have the kernel confine agents and gates (on by default).", field: func(c *Config) any { return &c.Sandbox.Off }},
	{Env: "FLEET_SANDBOX_WRITABLE", Key: "sandbox.writable", Strict: true, Help: "More folders that confined agents and gates may write; the variable is a list like PATH.", field: func(c *Config) any { return &c.Sandbox.Writable }},
	{Key: "permissions", Strict: true, Help: "Changes to what each agent type may do.", field: func(c *Config) any { return &c.Permissions }},
	{Flag: "allow-privilege-escalation", Key: "allowPrivilegeEscalation", Strict: true, Frozen: true, Help: "Let permissions and permissionOverrides add rights.", field: func(c *Config) any { return &c.escalation }},
	{Flag: "yolo", Key: "yolo", Strict: true, Help: "Turn on the bypasses that are acknowledged.", field: func(c *Config) any { return &c.yolo.on }},
	{Flag: "acknowledge-sec2", Key: "yoloAcks.sec2", Strict: true, Frozen: true, Help: "With --yolo, approve every tool call of Claude Code agents.", field: func(c *Config) any { return &c.yolo.acks[Sec2] }},
	{Flag: "acknowledge-sec4", Key: "yoloAcks.sec4", Strict: true, Frozen: true, Help: "With --yolo, let every agent type write and use a shell.", field: func(c *Config) any { return &c.yolo.acks[Sec4] }},
	{Flag: "acknowledge-mcp-bypass", Key: "yoloAcks.mcp_bypass", Strict: true, Help: "With --yolo, give every agent every MCP server.", field: func(c *Config) any { return &c.yolo.acks[MCPAllowlist] }},
	{Flag: "acknowledge-sec-r3-2", Key: "yoloAcks.sec_r3_2", Strict: true, Frozen: true, Help: "With --yolo, approve tool calls of unknown kinds.", field: func(c *Config) any { return &c.yolo.acks[SecR32] }},
	{Flag: "acknowledge-all-sec", Frozen: true, Help: "With --yolo, all four of those.", field: func(c *Config) any { return &c.yolo.all }},
	{Env: legacyEnv, Strict: true, Help: "The same as --yolo --acknowledge-all-sec.", field: func(c *Config) any { return &c.yolo.legacy }},
	{Env: claudeEnv, Strict: true, Help: "The same as --yolo --acknowledge-sec2, with no other bypass.", field: func(c *Config) any { return &c.yolo.claude }},

	{Key: "mcpServers", Help: "MCP servers for agents; fleet mcp edits the list.", field: func(c *Config) any { return &c.MCPServers }},
	{Key: "mcpDiscovery.enabled", Default: "true", Help: "Look for MCP servers in other tools' files.", field: func(c *Config) any { return &c.MCP.Discover }},
	{Env: prefix + "MCP_RECOVERY_MAX_ATTEMPTS", Default: "5", zero: true, Help: "How often an MCP server that fails to start is tried again.", field: func(c *Config) any { return &c.MCP.RecoveryAttempts }},
	{Key: "instructions.enabled", Default: "true", Help: "Use the project's instruction files.", field: func(c *Config) any { return &c.Instructions.Enabled }},
	{Key: "instructions.discover", Default: "true", Help: "Look for the usual instruction files.", field: func(c *Config) any { return &c.Instructions.Discover }},
	{Key: "instructions.injectIntoWorkers", Default: "true", Help: "Give the instructions to agents.", field: func(c *Config) any { return &c.Instructions.InjectIntoWorkers }},
	{Key: "instructions.files", Help: "More instruction files.", field: func(c *Config) any { return &c.Instructions.Files }},
	{Key: "instructions.excludePatterns", Help: "Globs of instruction files to leave out.", field: func(c *Config) any { return &c.Instructions.ExcludePatterns }},
	{Env: prefix + "NPM_REGISTRY", Help: "Given to agents as npm_config_registry.", field: func(c *Config) any { return &c.NPM.Registry }},
	{Env: prefix + "NPM_CACHE", Help: "Given to agents as npm_config_cache.", field: func(c *Config) any { return &c.NPM.Cache }},
	{Env: prefix + "NPM_PREFER_OFFLINE", Help: "Given to agents as npm_config_prefer_offline.", field: func(c *Config) any { return &c.NPM.PreferOffline }},

	{Key: "worktrees.enabled", Default: "true", Help: "Let stages work in git worktrees of their own.", field: func(c *Config) any { return &c.Worktrees.Enabled }},
	{Key: "worktrees.directory", Default: ".worktrees", Help: "Where worktrees are made.", field: func(c *Config) any { return &c.Worktrees.Directory }},
	{Key: "worktrees.symlinkNodeModules", Help: "Link the checkout's node_modules into each worktree.", field: func(c *Config) any { return &c.Worktrees.SymlinkNodeModules }},
	{Key: "worktrees.setup", Help: "A command to run in each new worktree.", field: func(c *Config) any { return &c.Worktrees.Setup }},
	{Key: "worktrees.copy", Help: "Untracked files to copy into each worktree.", field: func(c *Config) any { return &c.Worktrees.Copy }},
	{Env: prefix + "WORKTREE_REAP", Default: "true", Help: "Remove old worktrees that hold no work.", field: func(c *Config) any { return &c.Worktrees.Reap }},
	{Env: prefix + "WORKTREE_REAP_RETENTION_DAYS", Default: "7", zero: true, Help: "The age from which a worktree is old.", field: func(c *Config) any { return &c.Worktrees.RetentionDays }},
	{Env: prefix + "WORKTREE_GIT_TIMEOUT_MS", Default: "60000", millis: true, Help: "The time allowed to each git command on a worktree.", field: func(c *Config) any { return &c.Worktrees.GitTimeout }},
}

// Negatable reports whether --no-FLAG is the way to turn the setting off.
func (s *Setting) Negatable() bool {
	_, ok := s.field(&Config{}).(**bool)
	return ok || s.inverted
}
