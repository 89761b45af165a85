package config

import (
	"cmp"
	"time"
)

// Session says how a conversation with the coordinator goes.
type Session struct {
	InlineEdit, QueuedAck, Nudge bool
	ResumeWindow                 int
	SingleShotTimeout            time.Duration

	Wake                   bool // when its workers have ended
	IdleWatch, IdleRecover bool
	IdleThreshold          time.Duration

	OnePool      bool
	maxWorkflows int
	contextTier  string
}

var sessionSettings = []Setting{
	{Flag: "coordinator-context-tier", Key: "coordinatorContextTier", Value: "TIER", Choices: []string{"default", longContext}, Help: "The coordinator's context window; it wins over the general one.", field: func(c *Config) any { return &c.Session.contextTier }},
	{Key: "maxCoordinatorWorkers", Help: "The most workflows that a session runs at once; by default a third of maxWorkers.", field: func(c *Config) any { return &c.Session.maxWorkflows }},
	{Env: prefix + "DISABLE_TIERED_LIMITER", Help: "Count a session's workflows and its agents together, against maxWorkers.", field: func(c *Config) any { return &c.Session.OnePool }},
	{Key: "resumeWindow", Default: "500", zero: true, Help: "How many entries of a resumed transcript are shown; 0 for all.", field: func(c *Config) any { return &c.Session.ResumeWindow }},
	{Env: prefix + "COORD_ALLOW_INLINE_EDIT", digit: true, Help: "Let the coordinator edit files itself.", field: func(c *Config) any { return &c.Session.InlineEdit }},
	{Env: prefix + "COORD_QUEUED_ACK", Default: "true", Help: "Say so when a prompt has to wait for the coordinator.", field: func(c *Config) any { return &c.Session.QueuedAck }},
	{Env: prefix + "DELEGATION_NUDGE", Default: "true", Help: "Tell the coordinator to delegate long reading too.", field: func(c *Config) any { return &c.Session.Nudge }},
	{Env: prefix + "WAKE_ON_COMPLETION", Default: "true", Help: "Wake the coordinator when its workers have ended.", field: func(c *Config) any { return &c.Session.Wake }},
	{Env: prefix + "IDLE_WITH_WORK_WATCHDOG", Default: "true", Help: "Wake a coordinator that sits idle with work outstanding.", field: func(c *Config) any { return &c.Session.IdleWatch }},
	{Env: prefix + "IDLE_WITH_WORK_THRESHOLD_MS", Default: "900000", millis: true, Help: "How long it may sit so.", field: func(c *Config) any { return &c.Session.IdleThreshold }},
	{Env: prefix + "IDLE_WITH_WORK_RECOVER", Help: "When three such wakes have not helped, try once more in a fresh conversation.", field: func(c *Config) any { return &c.Session.IdleRecover }},
	{Env: prefix + "SINGLE_SHOT_TIMEOUT_MS", millis: true, zero: true, Help: "The longest that -p may take; by default there is no limit.", field: func(c *Config) any { return &c.Session.SingleShotTimeout }},
}

// MaxWorkflows returns the size of a session's pool for workflows.
func (c *Config) MaxWorkflows() int { return cmp.Or(c.Session.maxWorkflows, max(1, c.MaxWorkers/3)) }

// ForCoordinator returns the settings without those that are only for workers.
// Effort, unless empty, replaces the general one.
func (c *Config) ForCoordinator(effort string) *Config {
	own := *c
	own.workerEffort, own.workerContextTier = cmp.Or(effort, c.Effort), c.forWorkers(&c.Session.contextTier, &c.contextTier)
	own.ModelRouting, own.NPM, own.Instructions.InjectIntoWorkers = nil, NPM{}, true
	return &own
}
