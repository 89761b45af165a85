package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
)

// TestEnduranceOfKills kills runs of loops, fan-outs, nested workflows and approvals at random instants.
func TestEnduranceOfKills(t *testing.T) {
	t.Parallel()
	path, random := pathWithoutAgents(t), rand.New(rand.NewPCG(*endureSeed, 0))
	kills, finished := 0, 0
	for ; kills < size(10, 60, 1000); finished++ {
		r := newRelay(newVictim(t, path))
		r.finish(func(p *process) {
			if r.killSoon(p, random, 3*time.Millisecond).code == killed {
				kills++
			}
		})
	}
	t.Logf("%d runs were killed %d times", finished, kills)
}

// killSoon kills a process up to three steps from now, and then some time. With no steps, it may be at any point of starting up.
func (v *victim) killSoon(p *process, random *rand.Rand, usualDelay time.Duration) *process {
	steps, delay := random.IntN(4), time.Duration(random.ExpFloat64()*float64(usualDelay))
	if steps == 0 {
		delay *= 5
	}
	return p.killAfter(len(v.recorded("trace"))+steps, delay)
}

// TestEnduranceOfKilledAgents kills a run of agents again and again until it gets
// to its end, and holds it against one that was left alone.
func TestEnduranceOfKilledAgents(t *testing.T) {
	t.Parallel()
	path := pathWithoutAgents(t)
	calm := newVictim(t, path).with("resume/killed").inRepository()
	want := calm.fleet("run", "outer", "--json").expect(0)
	if passes := want.report().Stages["fix"].Visits; passes != 3 || len(calm.lines("prompts")) != 9 {
		t.Fatalf("the undisturbed run made %d passes, with the prompts %q", passes, calm.lines("prompts"))
	}
	for i := range size(1, 2, 6) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			v, random := newVictim(t, path).with("resume/killed").inRepository(), rand.New(rand.NewPCG(*endureSeed, uint64(i)))
			got, finished, kills := &process{code: killed}, map[string]int{}, -1
			for args := []string{"run", "outer", "--json"}; got.code == killed; kills++ {
				got = v.killSoon(v.start(args...), random, 20*time.Millisecond).expect(0, killed)
				if v.checkNothingRepeated(finished) {
					args = []string{"resume", "last", "--json"}
				}
			}
			t.Logf("killed %d times", kills)
			v.checkSameResult(got, want)
		})
	}
}

// checkSameResult compares two runs of testdata/resume/killed.
func (v *victim) checkSameResult(disturbed, calm *process) {
	got, want := disturbed.report(), calm.report()
	if !reflect.DeepEqual(got.Outputs, want.Outputs) || !reflect.DeepEqual(got.Stages, want.Stages) {
		v.Errorf("the result differs:\n%s\nwant:\n%s", disturbed.stdout, calm.stdout)
	}
	if got, want := slices.Compact(v.lines("prompts")), calm.v.lines("prompts"); !slices.Equal(got, want) {
		v.Errorf("the prompts are %q, want %q", got, want)
	}
	if left := slices.DeleteFunc(v.lines("pids"), func(pid string) bool { return !isRunning(pid) || v.isStranger(pid) }); len(left) > 0 {
		v.Errorf("processes %q were left", left)
	}
	if left := proc.Sweep(got.Run); left > 0 {
		v.Errorf("%d processes with the run's mark were left", left)
	}
}

// isStranger reports whether a pid has since gone to a process that the victim did not start.
// A busy machine uses all of them up within a test.
func (v *victim) isStranger(pid string) bool {
	env, err := os.ReadFile("/proc/" + pid + "/environ")
	return runtime.GOOS == "linux" && (err != nil || proc.Getenv(strings.Split(string(env), "\x00"), "RECORDS") != v.records)
}

// checkNothingRepeated keeps in finished how often each step had run when the
// journal first had it as finished. It reports whether the journal has the run.
func (v *victim) checkNothingRepeated(finished map[string]int) (begun bool) {
	ran := map[string]int{}
	for _, step := range v.recorded("trace") {
		ran[step]++
	}
	for step, times := range finished {
		if ran[step] != times {
			v.Fatalf("%s ran again after the journal had it as finished", step)
		}
	}
	store, err := journal.Open(v.home)
	v.check(err)
	defer store.Close()
	stored, err := store.List("", 1)
	if v.check(err); len(stored) == 0 {
		return false
	}
	v.check(stored[0].Read(func(e machine.Event) error {
		if step := e.String(); e.Kind == machine.Finished {
			if finished[step] = ran[step]; ran[step] == 0 {
				return fmt.Errorf("%s finished without a trace", step)
			}
		}
		return nil
	}))
	return true
}
