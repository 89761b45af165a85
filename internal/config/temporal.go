package config

import "time"

// Temporal says how runs are handed to Temporal, and what its workers work on.
type Temporal struct {
	Address, TaskQueue string
	Remote, Bucket     string
	SendUnpushed       bool
	Heartbeat, Keep    time.Duration
	Repositories       []string
	WorkDir            string // "" for a folder beside fleet's home
}

// On reports whether runs go to Temporal.
func (t Temporal) On() bool { return t.Address != "" && t.Address != "off" }

var temporalSettings = []Setting{
	{Flag: "temporal", Env: "FLEET_TEMPORAL", Key: "temporal.address", Value: "ADDRESS", Strict: true, Help: "Have the Temporal service at HOST:PORT keep the runs and schedules; off for this computer.", field: func(c *Config) any { return &c.Temporal.Address }},
	{Env: "TEMPORAL_TASK_QUEUE", Key: "temporal.taskQueue", Default: "fleet", Strict: true, Help: "The task queue that runs are sent to, and that a worker serves.", field: func(c *Config) any { return &c.Temporal.TaskQueue }},
	{Env: "FLEET_TEMPORAL_REMOTE", Key: "temporal.remote", Default: "origin", Strict: true, Help: "The git remote through which a run's files travel.", field: func(c *Config) any { return &c.Temporal.Remote }},
	{Flag: "send-unpushed", Env: "FLEET_TEMPORAL_SEND_UNPUSHED", Key: "temporal.sendUnpushed", Strict: true, Help: "Let a run on Temporal put uncommitted files and unpushed commits on the git remote.", field: func(c *Config) any { return &c.Temporal.SendUnpushed }},
	{Env: "FLEET_TEMPORAL_KEEP_MS", Key: "temporal.keepMs", Default: "2592000000", millis: true, zero: true, Help: "How long after its end a run's refs and large values are removed: 30 days; 0 for never.", field: func(c *Config) any { return &c.Temporal.Keep }},
	{Env: "FLEET_TEMPORAL_BUCKET", Key: "temporal.bucket", Strict: true, Help: "An s3:// or file:// bucket for large values, in place of the git remote.", field: func(c *Config) any { return &c.Temporal.Bucket }},
	{Env: "FLEET_TEMPORAL_HEARTBEAT_MS", Key: "temporal.heartbeatMs", Default: "30000", millis: true, clamp: [2]time.Duration{time.Second, time.Hour}, Help: "The silence after which a worker counts as dead; held between a second and an hour.", field: func(c *Config) any { return &c.Temporal.Heartbeat }},
	{Key: "temporal.repositories", Strict: true, Help: "The addresses of the repositories that a worker works on; * stands for part of one name.", field: func(c *Config) any { return &c.Temporal.Repositories }},
	{Env: "FLEET_TEMPORAL_WORK_DIR", Key: "temporal.workDir", Strict: true, Help: "Where a worker keeps its checkouts; by default fleet's home with -work added to its name.", field: func(c *Config) any { return &c.Temporal.WorkDir }},
}
