package machine_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// compile returns the plan of the named workflow, given the text of each by name.
func compile(root string, texts map[string]string) (*plan.Plan, error) {
	var files []*definitions.File
	for name, text := range texts {
		files = append(files, &definitions.File{
			Kind: definitions.KindWorkflow, Name: name, Tier: definitions.User, Path: name + ".workflow.md", Text: text, Trusted: true,
		})
	}
	catalog := definitions.Frozen(files)
	def, err := catalog.Workflow(root)
	if err != nil {
		return nil, err
	}
	return plan.Compile(def, plan.Params{Catalog: catalog})
}

// plan returns nil for a scenario whose loops make a cycle, which must be the only kind refused.
func (s *scenario) plan(t rapid.TB) *plan.Plan {
	texts := map[string]string{}
	for _, f := range s.flows {
		texts[f.name] = f.text()
	}
	p, err := compile(s.flows[len(s.flows)-1].name, texts)
	if s.cyclic != (err != nil) || s.cyclic && !strings.Contains(err.Error(), "loop back over each other") {
		t.Fatalf("the model says that cyclic is %v, and the plan says: %v", s.cyclic, err)
	}
	return p
}

func (s *scenario) driver(t rapid.TB, p *plan.Plan, seed uint64) *driver {
	m := machine.New(p)
	return &driver{t: t, m: m, apply: m.Apply, random: rand.New(rand.NewPCG(seed, 0)), script: maps.Clone(s.script)}
}

// check runs a driver to the end, and holds what happened against the model.
func (s *scenario) check(d *driver) {
	turns := map[machine.Address][]turn{}
	d.m.Notify = func(c machine.Change) {
		at := machine.Address{Path: c.At.Path, Stage: c.At.Stage}
		turns[at] = append(turns[at], turn{string(c.Status), string(c.Failure.Reason), d.m.Locate(at).Stage.Visits})
	}
	d.run()
	if !maps.EqualFunc(turns, s.turns, slices.Equal) {
		d.t.Fatalf("the stages went\n%v\nand in the model\n%v", turns, s.turns)
	}
	root := d.m.Root()
	for i, stage := range root.Stages {
		history := s.turns[machine.Address{Stage: root.Workflow.Stages[i].Name}]
		if got := (turn{string(stage.Status), string(stage.Failure.Reason), stage.Visits}); got != history[len(history)-1] {
			d.t.Fatalf("stage %d ends as %v after %v", i, got, history)
		}
	}
	if string(d.m.Status) != statusOf(s.reason) || string(root.Failure.Reason) != s.reason || len(d.m.Frames) != 1 {
		d.t.Fatalf("the run is %s (%s) with %d frames, and in the model %s (%s)", d.m.Status, root.Failure.Reason, len(d.m.Frames), statusOf(s.reason), s.reason)
	}
}

func forRoutingAndWork(t *testing.T, test func(*testing.T, *rapid.Generator[*scenario])) {
	t.Run("routing", func(t *testing.T) { test(t, scenarios(false)) })
	t.Run("work", func(t *testing.T) { test(t, scenarios(true)) })
}

func TestAgreesWithTheModelInAnyOrder(t *testing.T) {
	forRoutingAndWork(t, func(t *testing.T, scenarios *rapid.Generator[*scenario]) {
		rapid.Check(t, func(t *rapid.T) {
			s, seed := scenarios.Draw(t, "scenario"), rapid.Uint64().Draw(t, "order")
			if p := s.plan(t); p != nil {
				for i := range uint64(3) {
					s.check(s.driver(t, p, seed+i))
				}
			}
		})
	})
}

// A fixed sample, larger than rapid's own, is known to reach the rare cases.
// The first few scenarios of each case are audited at every prefix.
func TestAgreesWithTheModelInEveryCase(t *testing.T) {
	const enough = 10
	reached := map[string]int{}
	for _, sample := range []struct {
		rich bool
		size int
	}{{false, 8000}, {true, 1500}} {
		for seed := range sample.size {
			s := scenarios(sample.rich).Example(seed)
			check := s.check
			for what := range s.cases {
				if reached[what]++; reached[what] <= enough {
					check = s.audit
				}
			}
			s.aloud(t, uint64(seed), check)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%5d %s", reached[what], what)
	}
	for _, what := range []string{
		"blocked:", "skipped:", "failed:exhausted", "failed:no-progress", "failed:error", "failed:gate",
		"continue when a stage failed", "jump when a stage failed", "loop when a stage failed", "fail when a stage failed",
		"end when a stage succeeded", "jump when a stage succeeded", "loop when a stage succeeded", "fail when a stage succeeded",
		"rival loops", "nested loops", "overlapping loops", "a loop that holds a side branch back",
		"a loop over a skip", "a skip that outlasts a loop", "a loop over an unhandled failure", "several jumps to one stage",
		"fewer items than workers_required", "a step below a once stage",
		"a fault in enter", "a fault in start", "a fault in match", "a fault in conclude",
		"a stage blocked by an open failure", "a run that ends with a failure open",
		"a retry after exit", "a retry after gate", "workers_required met despite a failure", "more items than may run at once",
		"a workflow handoff that failed", "a workflow handoff that succeeded", "a webhook handoff that failed",
		"an always stage with no worktree", "a commit after a failure", "a worktree below a once stage",
	} {
		if reached[what] < enough {
			t.Errorf("only %d scenarios have %q", reached[what], what)
		}
	}
}

// aloud checks a scenario, and prints it if it fails.
func (s *scenario) aloud(t *testing.T, seed uint64, check func(*driver)) {
	defer func() {
		if t.Failed() {
			t.Logf("%#v", s)
		}
	}()
	if p := s.plan(t); p != nil {
		check(s.driver(t, p, seed))
	}
}
