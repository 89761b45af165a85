package explain

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/plantest"
)

func TestNoRunExceedsTheWorstCase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := plantest.Draw(t, rapid.Bool().Draw(t, "branches"))
		params := map[string]any{"n": rapid.IntRange(1, 3).Draw(t, "n")}
		world := &plantest.World{Seed: rapid.Uint64().Draw(t, "seed"), Changes: 1, Fails: rapid.SampledFrom([]float64{1, 0, 0.3, 0.7}).Draw(t, "fails")}
		workers := rapid.IntRange(1, 4).Draw(t, "workers")
		worst, n := Worst(p.Root, params, plan.DefaultTimeout), float64(plantest.UnknownCount)
		millis := worst.cost.millis.at(n) + worst.cost.untimed.at(n)*plantest.UnknownMillis
		if millis > 100_000 {
			t.Skip("the run could be too long")
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			start := time.Now()
			m, _, err := world.Run(p, params, workers)
			if err != nil {
				t.Fatal(err)
			}
			if calls := m.Usage.AgentCalls; float64(calls) > worst.cost.calls.at(n) {
				t.Errorf("%d agent calls, over %s", calls, worst.Calls)
			}
			if took := time.Since(start); took > time.Duration(millis)*time.Millisecond {
				t.Errorf("took %v, over %s", took, worst.Time)
			}
			for i, s := range m.Root().Stages {
				if float64(s.Visits) > worst.visits[i].at(n) {
					t.Errorf("%d visits to stage %d, over %s", s.Visits, i, worst.visits[i])
				}
			}
		})
	})
}

func TestARunCanReachTheWorstCase(t *testing.T) {
	p, err := plantest.Compile(map[string]string{"main": `
phaseTimeoutMs: 100
stages:
  - { name: a, agents: [coder], retries: 1, onFailure: continue }
  - { name: b, forEach: "[1, 2]", concurrency: 1, agents: [coder], output: { n: int }, onFailure: [{ to: a, maxPasses: 3 }, continue] }
  - { name: c, workflow: child, with: { passes: 2 }, onFailure: { to: b, maxPasses: 2 } }`, "child": `
params: { passes: { type: int } }
stages: [{ name: d, gates: [{ judge: reviewer, rubric: Good, timeout: 1s }], onFailure: { to: d, maxPasses: "{{ params.passes }}" } }]`})
	if err != nil {
		t.Fatal(err)
	}
	worst := Worst(p.Root, nil, plan.DefaultTimeout)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		m, _, err := (&plantest.World{Fails: 1, Changes: 1}).Run(p, nil, 1)
		took := time.Since(start).Round(time.Millisecond).Milliseconds()
		if err != nil || int64(m.Usage.AgentCalls) != *worst.AgentCalls || took != *worst.Millis {
			t.Errorf("the run made %d calls in %dms (%v); the worst case is %s in %s", m.Usage.AgentCalls, took, err, worst.Calls, worst.Time)
		}
	})
}

func TestWorstCase(t *testing.T) {
	var nested strings.Builder
	for i := range 20 {
		fmt.Fprintf(&nested, "{ name: s%d, onFailure: s0 }, ", i)
	}
	for name, c := range map[string]struct{ stages, calls, time, unknown string }{
		"pure":                {`{ name: a, set: { x: 1 } }`, "0", "0", ""},
		"default loop":        {`{ name: a, onFailure: a }`, "10", "5h", ""},
		"ruled out by params": {`{ name: a, when: params.count > 5, onFailure: a }`, "0", "0", ""},
		"a list param":        {`{ name: a, forEach: params.files, timeout: 90s }`, "2", "3m", ""},
		"a required param": {
			`{ name: a, onFailure: { to: a, maxPasses: "{{ params.needed }}" } }`, "1 + n", "30m + 30m × n", "the maxPasses of a, from params.needed",
		},
		"items of a stage": {
			`{ name: a, run: x, output: "string[]" }, { name: b, forEach: stages.a.output, retries: 1 }`, "2 × n", "30m + 1h × n", "the number of items of b, from stages.a.output",
		},
		"an unknown wait":  {`{ name: a, run: x }, { name: b, wait: "{{ stages.a.output }}" }`, "0", "30m + t", "the wait of b, from stages.a.output"},
		"a call's timeout": {`{ name: a, workflow: child, timeout: 1m }`, "1", "1m", ""},
		"a webhook":        {`{ name: a, ask: Go }]` + "\nhandoff: [{ webhook: 'http://localhost' }", "0", "2m30s", ""},
		"past counting":    {nested.String(), "too large to count", "too large to count", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := plantest.Compile(map[string]string{"child": "stages: [{ name: c }]", "main": `
params: { count: { type: int, default: 2 }, files: { type: list, default: [a, b] }, needed: { type: int, required: true } }
stages: [` + c.stages + "]"})
			if err != nil {
				t.Fatal(err)
			}
			w := Worst(p.Root, nil, plan.DefaultTimeout)
			if unknown := strings.Join(append(w.Counts, w.Durations...), "; "); w.Calls != c.calls || w.Time != c.time || unknown != c.unknown {
				t.Errorf("got %q, %q, %q", w.Calls, w.Time, unknown)
			}
		})
	}
}
