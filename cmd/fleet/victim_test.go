package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

var (
	endure     = flag.Bool("endure", false, "run the endurance tests at full size")
	endureSeed = flag.Uint64("endure.seed", 1, "what the endurance tests draw their instants and places from")
)

// size picks a test's size: under -short, by default, or under -endure.
func size(short, usual, full int) int {
	switch {
	case *endure:
		return full
	case testing.Short():
		return short
	}
	return usual
}

// A victim is a workspace and a fleet home, to which things are done.
type victim struct {
	*testing.T
	dir, home string
	records   string // where the steps say what they did
	env       []string
	prefix    []string // starts fleet
}

func newVictim(t *testing.T, path string) *victim {
	v := &victim{T: t, dir: t.TempDir(), records: t.TempDir(), env: cleanEnvironment(t, path)}
	v.env = append(v.env, "RECORDS="+v.records, "FLEET_SANDBOX_WRITABLE="+v.records)
	v.home = proc.Getenv(v.env, "FLEET_HOME")
	return v
}

func (v *victim) moveHome(home string) { v.home, v.env = home, append(v.env, "FLEET_HOME="+home) }

// with fills the home from a folder of testdata.
func (v *victim) with(folder string) *victim {
	v.check(os.CopyFS(v.home, os.DirFS("../../testdata/"+folder)))
	return v
}

// inRepository makes the workspace one, with a file for gates to protect.
func (v *victim) inRepository() *victim {
	v.shell(v.dir, "mkdir tests && echo honest > tests/a && git init -q && git add . && git commit -qm start")
	return v
}

func (v *victim) check(err error) {
	if v.Helper(); err != nil {
		v.Fatal(err)
	}
}

func (v *victim) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = v.dir, v.env
	return cmd
}

func (v *victim) shell(dir, script string) string {
	cmd := v.command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.Output()
	v.check(err)
	return string(out)
}

// recorded returns the lines of a file that the steps write, and lines returns them sorted.
func (v *victim) recorded(name string) []string {
	text, _ := os.ReadFile(filepath.Join(v.records, name)) // there is none at first
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func (v *victim) lines(name string) []string { return slices.Sorted(slices.Values(v.recorded(name))) }

// A process is one command of fleet's.
type process struct {
	v              *victim
	cmd            *exec.Cmd
	ended          chan struct{}
	stdout, stderr string // these two and code are set once it has ended
	code           int    // killed if it did not exit
}

const killed = -1

func (v *victim) start(args ...string) *process {
	var stdout, stderr bytes.Buffer
	p := &process{v: v, cmd: v.command(slices.Concat(v.prefix, []string{"fleet"}, args)...), ended: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &stdout, &stderr
	v.check(p.cmd.Start())
	v.Cleanup(func() { _ = p.cmd.Process.Kill() })
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // the code says
		p.stdout, p.stderr, p.code = stdout.String(), stderr.String(), p.cmd.ProcessState.ExitCode()
	}()
	return p
}

func (v *victim) fleet(args ...string) *process { return v.start(args...).wait() }

func (p *process) wait() *process {
	<-p.ended
	return p
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// killAfter kills it a delay after the trace has so many lines, unless it ends first.
// So a run gets on however slow the machine is.
func (p *process) killAfter(steps int, delay time.Duration) *process {
	for !p.hasEnded() && len(p.v.recorded("trace")) < steps {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(delay)
	_ = p.cmd.Process.Kill() // it may have ended
	return p.wait()
}

func (p *process) expect(codes ...int) *process {
	if p.v.Helper(); !slices.Contains(codes, p.wait().code) {
		p.v.Fatalf("%v exited with %d, want %v\n%s\n%s", p.cmd.Args, p.code, codes, p.stderr, p.stdout)
	}
	return p
}

func (p *process) report() (r *runs.Report) {
	p.v.check(json.Unmarshal([]byte(p.stdout), &r))
	return r
}

// lastOr returns the arguments that resume the latest run, or if none got into the journal, that run a workflow.
func (v *victim) lastOr(workflow string) []string {
	if v.command("fleet", "show", "last").Run() == nil {
		return []string{"resume", "last", "--json"}
	}
	return []string{"run", workflow, "--json"}
}
