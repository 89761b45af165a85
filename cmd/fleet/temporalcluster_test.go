//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// A service is a Temporal server on loopback, and a PATH with fleet-temporal.
type service struct{ address, path string }

func startTemporal(t testing.TB) service {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("needs temporal, from conda-forge's temporalio-cli")
	}
	bin := t.TempDir()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "../fleet-temporal")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		if address, up := serveTemporal(t, bin, deadline); up {
			return service{address, bin + string(os.PathListSeparator) + pathWithoutAgents(t)}
		}
	}
	t.Fatal("the server did not start")
	return service{}
}

// serveTemporal tries once. The server takes ports that were free a moment ago, and ends if another test has been first to one.
func serveTemporal(t testing.TB, home string, deadline time.Time) (address string, up bool) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address = free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	_ = free.Close()
	alive, died := context.WithDeadline(context.Background(), deadline)
	temporal := func(ctx context.Context, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "temporal", args...)
		cmd.Env = []string{"HOME=" + home, "TEMPORAL_VERSION_CHECK_DISABLED=true"}
		return cmd
	}
	server := temporal(context.Background(), "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "never")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var ended sync.WaitGroup
	ended.Go(func() { _ = server.Wait(); died() })
	t.Cleanup(func() { _ = server.Process.Kill(); ended.Wait() })
	for ; alive.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if said, err := temporal(alive, "workflow", "count", "--address", address).CombinedOutput(); err == nil {
			return address, true
		} else if len(said) > 0 {
			t.Logf("%s", said)
		}
	}
	return address, false
}

// A cluster is a task queue, the one git remote that its workers share, and those workers.
type cluster struct {
	t           testing.TB
	dir, remote string
	env         []string
	given       []string // to the worker of a script that knows of none
	workers     sync.Map
}

type clusterKey struct{}

func (s service) cluster(t testing.TB, atEnd func(func())) *cluster {
	c := &cluster{t: t, dir: busyDir(t)}
	c.remote = filepath.Join(c.dir, "remote.git")
	c.env = append(cleanEnvironment(t, s.path), "FLEET_TEMPORAL="+s.address, "TEMPORAL_ADDRESS="+s.address, "TEMPORAL_TASK_QUEUE="+rand.Text(), "AWS_EC2_METADATA_DISABLED=true")
	atEnd(func() {
		for name := range c.workers.Range {
			c.stop(name.(string), os.Kill)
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
	cmd.Env, cmd.Stderr = append(slices.Clone(env), "WORKER="+name), log
	if err := cmd.Start(); err != nil {
		return err
	}
	c.workers.Store(name, cmd)
	return awaitText(home+".log", []string{"serving"})
}

// stop signals a worker and waits for its end. It reports whether there was one.
func (c *cluster) stop(name string, signal os.Signal) bool {
	worker, ok := c.workers.LoadAndDelete(name)
	if ok {
		_, _ = worker.(*exec.Cmd).Process.Signal(signal), worker.(*exec.Cmd).Wait()
	}
	return ok
}
