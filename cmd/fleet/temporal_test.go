//go:build unix

package main

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// onBothDrivers are the scripts of the local engine that run on Temporal too, as they are.
// The others signal fleet's own process, or meet their stages through files of the checkout.
var onBothDrivers = []string{
	"routing/evaluation-error", "routing/fault-double-join", "routing/fault-failure-is-not-data", "routing/fault-off-by-one", "routing/fault-red-ends-green", "routing/fault-skip-hides-failure", "routing/no-waves", "routing/retries", "routing/rules", "routing/when", "compose/concurrency", "compose/for-each-limit", "compose/for-each", "people/ask", "people/reject", "people/timeout", "run/detach", "run/example", "run/fault-data-becomes-code", "run/fault-silent-coercion", "run/fault-size", "run/output-limit", "run/output-schema", "run/outputs", "run/script", "run/timeouts", "gates/fault-false-completion", "gates/feedback", "gates/no-overlap", "agents/crew", "agents/fault-cut-off-stream", "agents/fault-line-length", "agents/fault-reply-parsing", "agents/fault-silence", "agents/prompts", "agents/providers", "agents/session", "agents/several",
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
	run := func(name string, patterns []string, prepare func(*testscript.Env, *cluster) error) {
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
				env.Vars = append(env.Vars, append(c.env, "REPO="+root, "REMOTE="+c.remote, "FLEET_SANDBOX_WRITABLE="+env.WorkDir)...)
				return prepare(env, c)
			}})
		})
	}
	own, shared := []string{"temporal/scripts/*"}, onBothDrivers
	if testing.Short() {
		own, shared = []string{"temporal/scripts/refused"}, []string{"people/ask"}
	}
	run("own", own, func(*testscript.Env, *cluster) error { return nil })
	run("both", shared, func(env *testscript.Env, c *cluster) error {
		env.Defer(func() {
			if said, _ := os.ReadFile(filepath.Join(c.dir, "one.log")); !strings.Contains(string(said), "working on a run") {
				c.t.Errorf("no run of %s reached its worker", filepath.Base(env.WorkDir))
			}
		})
		return cmp.Or(c.publish(env.WorkDir), c.start("one", env.Vars, "--repository", c.remote))
	})
}

// A service is a Temporal server on loopback, and a PATH with fleet-temporal.
type service struct{ address, path string }

func startTemporal(t testing.TB) service {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("needs temporal, from conda-forge's temporalio-cli")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, bin := free.Addr().String(), t.TempDir()
	_, port, _ := net.SplitHostPort(address)
	_ = free.Close()
	temporal := func(args ...string) *exec.Cmd {
		cmd := exec.Command("temporal", args...)
		cmd.Env = []string{"HOME=" + bin, "TEMPORAL_VERSION_CHECK_DISABLED=true"}
		return cmd
	}
	server := temporal("server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "never")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	if said, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "../fleet-temporal").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if said, err := temporal("workflow", "count", "--address", address).CombinedOutput(); err == nil {
			return service{address, bin + string(os.PathListSeparator) + pathWithoutAgents(t)}
		} else if time.Now().After(deadline) {
			t.Fatalf("the server did not start: %s", said)
		}
	}
}

// A cluster is a task queue, the one git remote that its workers share, and those workers.
type cluster struct {
	t           testing.TB
	dir, remote string
	env         []string
	workers     sync.Map
}

type clusterKey struct{}

func (s service) cluster(t testing.TB, atEnd func(func())) *cluster {
	c := &cluster{t: t, dir: t.TempDir()}
	c.remote = filepath.Join(c.dir, "remote.git")
	c.env = append(cleanEnvironment(t, s.path), "FLEET_TEMPORAL="+s.address, "TEMPORAL_ADDRESS="+s.address, "TEMPORAL_TASK_QUEUE=queue-"+filepath.Base(c.dir), "AWS_EC2_METADATA_DISABLED=true")
	atEnd(func() {
		for _, worker := range c.workers.Range {
			_, _ = worker.(*exec.Cmd).Process.Kill(), worker.(*exec.Cmd).Wait()
		}
	})
	return c
}

// publish makes a folder a repository, with the remote as its origin.
func (c *cluster) publish(dir string) error {
	cmd := exec.Command("sh", "-ec", `git init -qb main; git add .; git commit -qm start --allow-empty
		git init -qb main --bare "$0"; git remote add origin "$0"; git push -q origin main`, c.remote)
	cmd.Dir, cmd.Env = dir, c.env
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}

// start starts a worker with homes of its own, and the config.json of env's, in which scripts name their agents.
func (c *cluster) start(name string, env []string, args ...string) error {
	home := filepath.Join(c.dir, name)
	if err := os.MkdirAll(filepath.Join(home, "fleet"), 0o700); err != nil {
		return err
	}
	log, err := os.Create(home + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command("sh", append([]string{"-ec", `ln -sf "$FLEET_HOME/config.json" "$0/fleet"; cd "$0"
		HOME=$0 FLEET_HOME=$0/fleet exec fleet-temporal worker "$@"`, home}, args...)...)
	cmd.Env, cmd.Stderr = append(env, "WORKER="+name), log
	if err := cmd.Start(); err != nil {
		return err
	}
	c.workers.Store(name, cmd)
	return awaitText(home+".log", []string{"serving"})
}

func addRemote(ts *testscript.TestScript, _ []string) {
	ts.Check(ts.Value(clusterKey{}).(*cluster).publish(ts.MkAbs(".")))
}

func addWorker(ts *testscript.TestScript, args []string) {
	c := ts.Value(clusterKey{}).(*cluster)
	file := filepath.Join(c.dir, "env")
	ts.Check(ts.Exec("sh", "-c", `env >"$0"`, file))
	ts.Check(c.start(args[0], strings.Split(strings.TrimSpace(ts.ReadFile(file)), "\n"), args[1:]...))
}

// signalWorker sends KILL or TERM to the worker that a file names, and waits for its end.
func signalWorker(ts *testscript.TestScript, args []string) {
	worker, ok := ts.Value(clusterKey{}).(*cluster).workers.LoadAndDelete(strings.TrimSpace(ts.ReadFile(args[1])))
	if !ok {
		ts.Fatalf("%s names no worker", args[1])
	}
	ts.Check(worker.(*exec.Cmd).Process.Signal(map[string]os.Signal{"KILL": syscall.SIGKILL, "TERM": syscall.SIGTERM}[args[0]]))
	_ = worker.(*exec.Cmd).Wait()
}
