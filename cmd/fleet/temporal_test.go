//go:build unix

package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// onBothDrivers are the scripts of the local engine that run on Temporal too, as they are.
// Most others signal fleet's own process, or meet their stages through paths relative to the checkout.
var onBothDrivers = []string{
	"routing/*", "compose/concurrency", "compose/for-each", "compose/one-worker", "compose/workflow",
	"people/ask", "people/reject", "people/several", "people/timeout", "handoff/workflow", "unattended/budget",
	"gates/allowances", "gates/fault-false-completion", "gates/fault-gaming", "gates/feedback", "gates/kinds", "gates/no-overlap",
	"intake/cancel", "run/output-schema", "run/outputs", "run/timeouts", "agents/failure", "agents/fault-silence",
	"tasks/plan", "unattended/budget-callee",
}

func TestFleetDoesNotLinkTemporal(t *testing.T) {
	t.Parallel()
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(listed), "/internal/cli\n") {
		t.Fatalf("go list: %v", err)
	}
	for _, heavy := range []string{"go.temporal.io/", "gocloud.dev/", "google.golang.org/grpc", "/internal/temporal"} {
		if strings.Contains(string(listed), heavy) {
			t.Errorf("fleet links %s", heavy)
		}
	}
}

// TestTemporal runs scripts against one real server. Each has a task queue, a remote and workers of its own.
func TestTemporal(t *testing.T) {
	t.Parallel()
	root, _ := filepath.Abs("../..")
	service := startTemporal(t)
	commands := maps.Clone(scriptCommands)
	commands["remote"], commands["worker"], commands["signal"] = positive(0, addRemote), positive(1, addWorker), positive(2, signalWorker)
	commands["guard"] = positive(1, guardService)
	asLocal := maps.Clone(scriptCommands)
	asLocal["repository"], asLocal["exits"] = positive(0, repositoryWithRemote), positive(2, exitsWithWorker)
	run := func(name string, patterns []string, commands map[string]scriptCommand, prepare func(*testscript.Env, *cluster) error) {
		var scripts []string
		for _, pattern := range patterns {
			found, _ := filepath.Glob(filepath.Join(root, "testdata", pattern+".txtar"))
			if scripts = append(scripts, found...); len(found) == 0 {
				t.Fatalf("no script is named %s", pattern)
			}
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testscript.RunT(terse{t}, testscript.Params{Files: scripts, Cmds: commands, Condition: condition, Setup: func(env *testscript.Env) error {
				c := service.cluster(t, env.Defer)
				env.Values[testKey{}], env.Values[clusterKey{}] = t, c
				env.Vars = append(env.Vars, append(c.env, "REPO="+root, "REMOTE="+c.remote, "UPDATE_HISTORY="+os.Getenv("UPDATE_HISTORY"), "FLEET_SANDBOX_WRITABLE="+env.WorkDir)...)
				withGitHub(env)
				return prepare(env, c)
			}})
		})
	}
	own, shared := []string{"temporal/scripts/*"}, onBothDrivers
	if testing.Short() {
		own, shared = []string{"temporal/scripts/refused"}, []string{"people/ask"}
	}
	run("own", own, commands, func(*testscript.Env, *cluster) error { return nil })
	run("both", shared, asLocal, func(env *testscript.Env, c *cluster) error {
		env.Setenv("FLEET_TEMPORAL_SEND_UNPUSHED", "1")
		env.Defer(func() {
			if sent, _ := exec.Command("git", "-C", c.remote, "for-each-ref", "refs/fleet").Output(); len(sent) == 0 {
				c.t.Errorf("no run of %s went to Temporal", filepath.Base(env.WorkDir))
			}
		})
		return c.publish(env.WorkDir)
	})
}

func addRemote(ts *testscript.TestScript, _ []string) {
	ts.Check(ts.Value(clusterKey{}).(*cluster).publish(ts.MkAbs(".")))
}

func addWorker(ts *testscript.TestScript, args []string) {
	c := ts.Value(clusterKey{}).(*cluster)
	ts.Check(c.start(args[0], c.environment(ts), args[1:]...))
}

// environment returns a script's variables as they are now.
func (c *cluster) environment(ts *testscript.TestScript) []string {
	file := filepath.Join(c.dir, "env")
	ts.Check(ts.Exec("sh", "-c", `env -u PWD -0 >"$0"`, file))
	return strings.Split(strings.TrimSuffix(ts.ReadFile(file), "\x00"), "\x00")
}

func repositoryWithRemote(ts *testscript.TestScript, _ []string) {
	commitEverything(ts, nil)
	ts.Check(ts.Exec("git", "config", "remote.origin.url", ts.Getenv("REMOTE")))
}

// exitsWithWorker first gives the worker the script's variables, by which it directs its agents.
func exitsWithWorker(ts *testscript.TestScript, args []string) {
	c := ts.Value(clusterKey{}).(*cluster)
	if env := c.environment(ts); !slices.Equal(env, c.given) {
		c.given = env
		c.stop("one", syscall.SIGTERM)
		ts.Check(c.start("one", env, "--repository", c.remote))
	}
	exits(ts, args)
}

// signalWorker sends KILL or TERM to the worker that a file names, and waits for its end.
func signalWorker(ts *testscript.TestScript, args []string) {
	signal := map[string]os.Signal{"KILL": syscall.SIGKILL, "TERM": syscall.SIGTERM}[args[0]]
	if !ts.Value(clusterKey{}).(*cluster).stop(strings.TrimSpace(ts.ReadFile(args[1])), signal) {
		ts.Fatalf("%s names no worker", args[1])
	}
}
