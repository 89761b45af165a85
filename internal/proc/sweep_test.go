//go:build unix

package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for a fleet process.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "launch" {
		runtime.LockOSThread() // so that it is not the first thread that becomes the program
		go Exec(os.Args[2:], func() error { return nil })
		select {}
	} else if script := os.Getenv("TEST_RUN"); script != "" {
		_, _ = Run(context.Background(), Spec{Script: script, Env: basicEnv(), Launcher: []string{Self, "launch"}, Tag: "inner/stage"})
	} else if tag := os.Getenv("TEST_SWEEP"); tag != "" {
		fmt.Println(Sweep(tag))
	} else {
		m.Run()
	}
}

func newTag(t *testing.T) string {
	tag := rand.Text()
	t.Cleanup(func() { Sweep(tag) })
	return tag
}

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs setsid and the parent-death signal")
	}
	t.Parallel()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw " + what)
		}
	}
}

// sleeper is a command that adds its pid to the file "pids" and stays.
const sleeper = `sh -c 'echo $$ >> pids; exec sleep 999'`

func awaitPids(t *testing.T, dir string, n int) (pids []string) {
	t.Helper()
	eventually(t, "the processes start", func() bool {
		data, _ := os.ReadFile(filepath.Join(dir, "pids"))
		pids = strings.Fields(string(data))
		return len(pids) == n
	})
	return pids
}

func alive(pid string) bool {
	return slices.ContainsFunc(processes(), func(p process) bool { return strconv.Itoa(p.pid) == pid })
}

func TestCancelEndsTheTree(t *testing.T) {
	needLinux(t)
	for name, script := range map[string]string{
		"grandchild":          sleeper + " & wait",
		"own session":         "(setsid " + sleeper + " &); sleep 999",
		"no environment":      "(env -i " + sleeper + " &); sleep 999",
		"neither":             "setsid env -i " + sleeper + " & wait",
		"neither, and deaf":   "(trap '' TERM; exec setsid env -i " + sleeper + ") & wait",
		"stopped":             "echo $$ >> pids; kill -STOP $$",
		"forks while it ends": "trap '' TERM; echo $$ >> pids; while :; do setsid sleep 999 & sleep 0.05; done",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, tag := t.TempDir(), newTag(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error, 1)
			go func() {
				_, err := Run(ctx, Spec{Script: script, Dir: dir, Env: basicEnv(), Stdout: new(Tail), Tag: tag})
				done <- err
			}()
			pid := awaitPids(t, dir, 1)[0]
			cancel()
			if err := <-done; !errors.Is(err, context.Canceled) || alive(pid) || Sweep(tag) > 0 {
				t.Errorf("got %v, or a process lives", err)
			}
		})
	}
}

func TestLeftoverLivesUntilSweep(t *testing.T) {
	t.Parallel()
	dir, tag := t.TempDir(), newTag(t)
	script := "(until [ -e go ]; do sleep 0.01; done; head -c 1000000 /dev/zero; exec " + sleeper + ") & echo mine"
	if out, code := capture(t, Spec{Script: script, Dir: dir, Tag: tag + "/stage"}); out != "mine\n" || code != 0 {
		t.Fatalf("got %q, %d", out, code)
	}
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	pid := awaitPids(t, dir, 1)[0]
	if n := Sweep("") + Sweep(tag[:8]) + Sweep(tag+"/stag"); n != 0 || !alive(pid) {
		t.Fatalf("other tags ended %d", n)
	}
	if n := Sweep(tag); n != 1 || alive(pid) {
		t.Errorf("ended %d", n)
	}
}

func TestSweepFindsWhatLostItsMarkOrIsStillStarting(t *testing.T) {
	needLinux(t)
	tag := newTag(t)
	for range 30 {
		if _, err := Run(t.Context(), Spec{Script: "env -i sleep 999 & setsid env env env sleep 999 &", Env: basicEnv(), Tag: tag + "/stage"}); err != nil {
			t.Fatal(err)
		}
		if n := Sweep(tag); n != 2 {
			t.Fatalf("ended %d", n)
		}
	}
}

func TestSweepSparesItsAncestors(t *testing.T) {
	t.Parallel()
	tag := newTag(t)
	out, _ := capture(t, Spec{Script: `sleep 999 & "$SELF"; echo spared`, Env: []string{"SELF=" + os.Args[0], "TEST_SWEEP=" + tag}, Tag: tag})
	if out != "1\nspared\n" {
		t.Errorf("got %q", out)
	}
}

func TestKilledEngineInsideAStage(t *testing.T) {
	needLinux(t)
	dir, outer := t.TempDir(), newTag(t)
	engine := exec.Command(os.Args[0])
	engine.Dir, engine.Env = dir, basicEnv(markVariable+"="+outer+"/stage", "TEST_RUN=echo $$ >> pids; "+sleeper+" & wait")
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	pids := awaitPids(t, dir, 2)
	_, _ = engine.Process.Kill(), engine.Wait()
	eventually(t, "the direct child die", func() bool { return !alive(pids[0]) })
	if n := Sweep(outer); n != 1 || alive(pids[1]) {
		t.Errorf("the outer tag ended %d", n)
	}
}

func BenchmarkSweepNothing(b *testing.B) {
	for b.Loop() {
		Sweep("nothing has this tag")
	}
}

func TestSweeperEndsWhatBriefWorkLeft(t *testing.T) {
	needLinux(t)
	for _, script := range []string{"setsid sleep 999 &", "setsid -f setsid -f setsid -f sleep 999 &"} {
		for range 10 {
			tag := newTag(t)
			sweep := Sweeper(tag)
			if _, err := Run(t.Context(), Spec{Script: script, Env: basicEnv(), Tag: tag + "/stage"}); err != nil {
				t.Fatal(err)
			}
			if sweep(); Sweep(tag) > 0 {
				t.Fatalf("%q left a process", script)
			}
		}
	}
}
