package config

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/redact"
)

// load reads a config.json, and words that are flags or else variables without their prefix.
func load(t *testing.T, file, words string) (*Config, []error, error) {
	t.Helper()
	home := t.TempDir()
	flags, env, err := SplitFlags(strings.Fields(words))
	if err == nil {
		err = os.WriteFile(Path(home), []byte(file), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i := range env {
		env[i] = prefix + env[i]
	}
	env = append(env, "FLEET_HOME="+home)
	return Load(flags, func(name string) string { return proc.Getenv(env, name) })
}

func TestValues(t *testing.T) {
	abort := func(c *Config) any { return c.Watchdog.Abort }
	effort := func(c *Config) any { return c.WorkerEffort() }
	long := func(c *Config) any { return c.WorkerLongContext() }
	const efforts = `{"reasoningEffort": "low", "workerReasoningEffort": "medium"}`
	for _, c := range []struct {
		file, words string
		get         func(*Config) any
		want        string
		warnings    int
	}{
		{``, ``, abort, "10m0s", 0},
		{`{"heartbeat": {"stallTimeoutMs": 1000}}`, ``, abort, "1s", 0},
		{`{"heartbeat": {"stallTimeoutMs": 1000}}`, `AUTO_ABORT_THRESHOLD_MS=2000`, abort, "2s", 0},
		{`{"heartbeat": {"stallTimeoutMs": 1000}}`, `AUTO_ABORT_THRESHOLD_MS=0`, abort, "1s", 1},
		{``, `WORKFLOW_AUTO_ABORT_THRESHOLD_MS=3000 AUTO_ABORT_THRESHOLD_MS=2000`, abort, "3s", 0},
		{``, `AUTO_ABORT_THRESHOLD_MS=9223372036854775807`, abort, "2562047h47m16.854s", 0},
		{``, `HEARTBEAT_MAX_TOOL_RUNTIME_MS=5`, func(c *Config) any { return c.Watchdog.MaxTool }, "1m0s", 0},
		{``, `HEARTBEAT_MAX_TOOL_RUNTIME_MS=999999999`, func(c *Config) any { return c.Watchdog.MaxTool }, "24h0m0s", 0},
		{``, ``, func(c *Config) any { return c.Watchdog.Hang == nil }, "true", 0},
		{``, `--hang-threshold-ms 0 WORKFLOW_HANG_THRESHOLD_MS=5`, func(c *Config) any { return *c.Watchdog.Hang }, "0s", 0},
		{``, `WATCHDOG_DISABLED=1 WORKFLOW_WATCHDOG_DISABLED=0`, func(c *Config) any { return c.Watchdog.Off }, "true", 0},
		{``, `WATCHDOG_DISABLED=0 WORKFLOW_WATCHDOG_DISABLED=1`, func(c *Config) any { return c.Watchdog.Off }, "true", 0},
		{``, `AUTOPILOT_ESCALATION=0`, func(c *Config) any { return c.Watchdog.EscalationOff }, "true", 0},
		{``, `WORKTREE_REAP=Off NPM_PREFER_OFFLINE=YES`, func(c *Config) any { return !c.Worktrees.Reap && c.NPM.PreferOffline }, "true", 0},
		{``, `WORKTREE_REAP_RETENTION_DAYS=-1`, func(c *Config) any { return c.Worktrees.RetentionDays }, "7", 1},
		{``, `TEAM=true`, func(c *Config) any { return c.Team.Enabled }, "false", 1},
		{`{"sandbox": {"writable": ["/a"]}}`, `--no-sandbox`, func(c *Config) any { return c.Sandbox }, "{[/a] true}", 0},
		{`{"budget": {"usd": 1.5, "tokens": 9, "time": "2h"}}`, `--budget-tokens 0`, func(c *Config) any { return c.Budget }, "{1.5 0 2h0m0s}", 0},
		{`{"instructions": {"files": ["a", 1]}}`, ``, func(c *Config) any { return c.Instructions.Files }, "[]", 1},
		{`{"modelRouting": {"coder": "a", "tester": "", "nobody": "b"}}`, `-m usual`, func(c *Config) any { return c.WorkerModel("coder") + " " + c.WorkerModel("tester") }, "a usual", 2},
		{`{"reasoningEffort": "low"}`, ``, effort, "low", 0},
		{efforts, ``, effort, "medium", 0},
		{efforts, `-e high`, effort, "high", 0},
		{``, ``, long, "false", 0},
		{`{"contextTier": "long_context"}`, ``, long, "true", 0},
		{`{"contextTier": "long_context", "workerContextTier": "default"}`, ``, long, "false", 0},
		{`{"workerContextTier": "default"}`, `--context-window 1m`, long, "true", 0},
		{``, `--worker-context-tier default --long-context`, long, "false", 0},
		{`{"yoloAcks": {"mcpBypass": true}, "yolo": true}`, ``, func(c *Config) any { return c.MCPBypass() }, "false", 1},
	} {
		config, warnings, err := load(t, c.file, c.words)
		if got := fmt.Sprint(c.get(config)); err != nil || got != c.want || len(warnings) != c.warnings {
			t.Errorf("%s %s: got %s, %v, %v; want %s", c.file, c.words, got, warnings, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range [][3]string{
		{`[]`, ``, "it must hold a JSON object"},
		{``, `--max-workers 0`, "--max-workers: 0 is not"},
		{``, `--budget-usd NaN`, "NaN is not a number"},
		{`{"budget": {"time": 60}}`, ``, "budget.time: 60 is not a duration"},
		{`{"gateDiscovery": true}`, ``, "gateDiscovery must be an object"},
		{`{"yolo": "true"}`, ``, `yolo: "true" is not`},
		{``, `TRUST_PROJECT_GATES=maybe`, "GATES: maybe is not"},
		{`{"permissions": {"codr": {}}}`, ``, `did you mean "coder"`},
		{`{"permissions": {"*": {"canshell": false}}}`, ``, `did you mean "canShell"`},
		{`{"permissions": {"coder": {"canShell": "no"}}}`, ``, "coder: canShell must be true or false"},
		{`{"permissions": {"coder": {"writeScopes": ["/etc"]}}}`, ``, "inside the workspace"},
	} {
		if _, _, err := load(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestTablesDoNotOverlap(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range Settings {
		for _, name := range []string{"--" + s.Flag, "-" + s.Short, s.Env, s.OverEnv, s.Key} {
			if strings.Trim(name, "-") != "" && seen[name] {
				t.Errorf("%s is in the table twice", name)
			}
			seen[name] = true
		}
		variable := absence(strings.TrimPrefix(s.Env, prefix), func(a Absence) string { return a.Env })
		if RefuseFlag("--"+s.Flag) != nil || absentKey(s.Key) != "" || variable != "" {
			t.Errorf("%s %s %s is also listed as absent", s.Flag, s.Env, s.Key)
		}
	}
}

func TestEntriesHideSecrets(t *testing.T) {
	c, _, _ := load(t, `{"providers": {"a": {"command": ["agent", "--api-key", "hidden-one", "--token=hidden-two", "-H", "Authorization: Bearer hidden-three"]}},
		"mcpServers": [{"name": "shown", "env": {"X": "hidden-four"}, "headers": {"Y": "hidden-five"}, "url": "http://localhost/?api_key=hidden-six", "password": "hidden-seven"}]}`,
		`NPM_REGISTRY=http://me:hidden-eight@localhost`)
	if text := fmt.Sprint(c.Entries(redact.New(nil))); strings.Contains(text, "hidden") || !strings.Contains(text, "shown") {
		t.Error(text)
	}
}
