package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Ops says where standing agents and their records are. Its paths are ready to
// use: "~" is expanded, and Log, StateDir and AdaptersDir are never empty.
type Ops struct {
	Gateway      Agent // the main one; its Port is 0 if there is none
	Agents       []Agent
	Endpoints    []Endpoint
	Repos        []Repo
	Services     []string // systemd units
	Runtimes     []Runtime
	Constitution Constitution
	WindowHours  float64

	Workspace, SkillsDir       string
	Log, StateDir, AdaptersDir string
	AdapterSeconds             float64

	file string // FLEET_CONFIG, which Path reads
}

const fileVariable = "FLEET_CONFIG"

var opsSettings = []Setting{
	{Env: fileVariable, Help: "The file to use in place of config.json in fleet's home.", field: func(c *Config) any { return &c.Ops.file }},
	{Key: "gateway", Strict: true, shape: `an object like {"name": "coordinator", "port": PORT}`, Help: "The main OpenClaw gateway: name, port, host, role, model, and tokenEnv or token.", field: func(c *Config) any { return &c.Ops.Gateway }},
	{Key: "agents", Strict: true, shape: `a list of objects like {"name": "coder", "port": PORT}`, Help: "Standing agents, each with the keys of gateway.", field: func(c *Config) any { return &c.Ops.Agents }},
	{Key: "endpoints", Strict: true, shape: `a list of objects like {"name": "site", "url": "URL"}`, Help: "Addresses to probe: name, url, expectedStatus, and timeout in seconds.", field: func(c *Config) any { return &c.Ops.Endpoints }},
	{Key: "repos", Strict: true, shape: `a list of objects like {"name": "app", "repo": "OWNER/NAME"}`, Help: "GitHub repositories whose CI is followed: name and repo.", field: func(c *Config) any { return &c.Ops.Repos }},
	{Key: "services", Strict: true, Help: "The systemd units to probe.", field: func(c *Config) any { return &c.Ops.Services }},
	{Key: "runtimes", Strict: true, shape: `a list of objects like {"name": "api", "adapter": "http", "url": "URL"}`, Help: "More things to probe, each through an adapter.", field: func(c *Config) any { return &c.Ops.Runtimes }},
	{Key: "constitution", Strict: true, shape: `an object like {"enabled": true, "rules": ["RULE"]}`, Help: "Rules that go with prompts; fleet policy edits them.", field: func(c *Config) any { return &c.Ops.Constitution }},
	{Env: "FLEET_TRUST_WINDOW_HOURS", Key: "trust.windowHours", Default: "72", Help: "The age in hours up to which a task counts double in scores.", field: func(c *Config) any { return &c.Ops.WindowHours }},
	{Env: "FLEET_WORKSPACE", Key: "workspace", Help: "The folder of the standing agents. Runs do not work there.", field: func(c *Config) any { return &c.Ops.Workspace }},
	{Key: "skillsDir", Help: "The folder of the standing agents' skills.", field: func(c *Config) any { return &c.Ops.SkillsDir }},
	{Env: "FLEET_LOG", Help: "The log of dispatches, in place of log.jsonl in fleet's home.", field: func(c *Config) any { return &c.Ops.Log }},
	{Env: "FLEET_STATE_DIR", Help: "Where the last report is remembered, in place of state in fleet's home.", field: func(c *Config) any { return &c.Ops.StateDir }},
	{Env: "FLEET_ADAPTERS_DIR", Help: "The folder of drop-in adapters, in place of adapters in fleet's home.", field: func(c *Config) any { return &c.Ops.AdaptersDir }},
	{Env: "FLEET_ADAPTER_TIMEOUT", Default: "6", Help: "The seconds that one probe may take.", field: func(c *Config) any { return &c.Ops.AdapterSeconds }},
}

// AdapterTimeout returns how long one probe may take.
func (o *Ops) AdapterTimeout() time.Duration {
	return time.Duration(min(o.AdapterSeconds, 1e9) * float64(time.Second))
}

// settle fills in what follows from the settings as they were given.
func (o *Ops) settle(home string, getenv func(string) string) {
	o.Log = cmp.Or(o.Log, filepath.Join(home, "log.jsonl"))
	o.StateDir = cmp.Or(o.StateDir, filepath.Join(home, "state"))
	o.AdaptersDir = cmp.Or(o.AdaptersDir, filepath.Join(home, "adapters"))
	for _, path := range []*string{&o.Workspace, &o.SkillsDir, &o.Log, &o.StateDir, &o.AdaptersDir} {
		*path = expandHome(*path)
	}
	if o.Gateway.Port != 0 {
		o.Gateway.Name = cmp.Or(o.Gateway.Name, "coordinator")
	}
	for _, a := range o.withTokens() {
		if a.Bearer = a.Token; a.TokenEnv != "" {
			a.Bearer = Secret(getenv(a.TokenEnv))
		}
	}
}

// AnchorPaths makes the variables that name fleet's files absolute in this process's
// environment, so that they mean the same after a change of folder, and to its children.
func AnchorPaths() {
	for _, name := range []string{"FLEET_HOME", prefix + "HOME", fileVariable, "FLEET_LOG", "FLEET_STATE_DIR", "FLEET_ADAPTERS_DIR", "FLEET_WORKSPACE"} {
		if path := expandHome(os.Getenv(name)); path != "" {
			if path, err := filepath.Abs(path); err == nil {
				_ = os.Setenv(name, path) // it holds no NUL
			}
		}
	}
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}
