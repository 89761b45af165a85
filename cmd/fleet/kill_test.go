package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

var killSeeds = flag.Uint64("kill.seeds", 4, "how many runs TestKillAndResume disturbs")

// TestKillAndResume kills a run again and again until it gets to its end, and
// holds it against one that was left alone.
func TestKillAndResume(t *testing.T) {
	t.Parallel()
	path := pathWithoutAgents(t)
	calm := newVictim(t, path)
	want := calm.runUntil(func() bool { return false }, 0)
	if want.Stages["fix"].Visits != 3 || len(calm.lines("prompts")) != 9 {
		t.Fatalf("the undisturbed run made %d passes, with the prompts %q", want.Stages["fix"].Visits, calm.lines("prompts"))
	}
	for seed := range *killSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			v := newVictim(t, path)
			got := v.killRepeatedly(rand.New(rand.NewPCG(seed, 0)))
			if !reflect.DeepEqual(got.Outputs, want.Outputs) || !reflect.DeepEqual(got.Stages, want.Stages) {
				t.Errorf("the result differs:\n%s\nwant:\n%s", &v.stdout, &calm.stdout)
			}
			if got, want := slices.Compact(v.lines("prompts")), calm.lines("prompts"); !slices.Equal(got, want) {
				t.Errorf("the prompts are %q, want %q", got, want)
			}
			if left := slices.DeleteFunc(v.lines("pids"), func(pid string) bool { return !isRunning(pid) }); len(left) > 0 {
				t.Errorf("processes %q were left", left)
			}
			if left := proc.Sweep(got.Run); left > 0 {
				t.Errorf("%d processes with the run's mark were left", left)
			}
		})
	}
}

// A victim is a repository, and a fleet home with the workflows of testdata/resume/killed.
type victim struct {
	*testing.T
	dir, home string
	records   string // where the steps say what they did
	env       []string
	stdout    bytes.Buffer
	begun     bool           // the journal has the run
	finished  map[string]int // how often each step had run when the journal first had it as finished
}

func newVictim(t *testing.T, path string) *victim {
	v := &victim{T: t, dir: t.TempDir(), env: cleanEnvironment(t, path), finished: map[string]int{}}
	v.records = t.TempDir()
	v.env = append(v.env, "RECORDS="+v.records, "FLEET_SANDBOX_WRITABLE="+v.records)
	v.home = proc.Getenv(v.env, "FLEET_HOME")
	v.check(os.CopyFS(v.home, os.DirFS("../../testdata/resume/killed")))
	setup := exec.Command("sh", "-c", "mkdir tests && echo honest > tests/a && git init -q && git add . && git commit -qm start")
	setup.Dir, setup.Env = v.dir, v.env
	v.check(setup.Run())
	return v
}

func (v *victim) check(err error) {
	if v.Helper(); err != nil {
		v.Fatal(err)
	}
}

// lines returns the sorted lines of a file that the steps write.
func (v *victim) lines(name string) []string {
	text, _ := os.ReadFile(filepath.Join(v.records, name)) // there is none at first
	return slices.Sorted(strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' }))
}

// killRepeatedly picks each instant as some steps from now and then a delay, so
// that the run gets on however slow the machine is.
func (v *victim) killRepeatedly(random *rand.Rand) *runs.Report {
	for kills := 0; ; kills++ {
		steps := len(v.lines("trace")) + random.IntN(4)
		delay := time.Duration(random.ExpFloat64() * float64(20*time.Millisecond))
		report := v.runUntil(func() bool { return len(v.lines("trace")) >= steps }, delay)
		if v.checkNothingRepeated(); report != nil {
			v.Logf("killed %d times", kills)
			return report
		}
	}
}

// runUntil starts or resumes the run, and kills it a delay after due. It returns nil if it did.
func (v *victim) runUntil(due func() bool, delay time.Duration) (report *runs.Report) {
	cmd := exec.Command("fleet", "run", "outer", "--json")
	if v.begun {
		cmd = exec.Command("fleet", "resume", "last", "--json")
	}
	var stderr bytes.Buffer
	v.stdout.Reset()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = v.dir, v.env, &v.stdout, &stderr
	v.check(cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && !due() {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill() // it may have ended
	if err := <-ended; !cmd.ProcessState.Exited() {
		return nil
	} else if err != nil {
		v.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	v.check(json.Unmarshal(v.stdout.Bytes(), &report))
	return report
}

func (v *victim) checkNothingRepeated() {
	ran := map[string]int{}
	for _, step := range v.lines("trace") {
		ran[step]++
	}
	for step, times := range v.finished {
		if ran[step] != times {
			v.Fatalf("%s ran again after the journal had it as finished", step)
		}
	}
	store, err := journal.Open(v.home)
	v.check(err)
	defer store.Close()
	stored, err := store.List("", 1)
	v.check(err)
	if v.begun = len(stored) > 0; !v.begun {
		return
	}
	v.check(stored[0].Read(func(e machine.Event) error {
		if step := e.String(); e.Kind == machine.Finished {
			if v.finished[step] = ran[step]; ran[step] == 0 {
				return fmt.Errorf("%s finished without a trace", step)
			}
		}
		return nil
	}))
}
