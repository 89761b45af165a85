package machine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// A shape gives the fields of stage i of n, where stages are named s0, s1 and so on.
type shape func(i, n int) string

func names(from, to int) string {
	var all []string
	for i := max(from, 0); i < to; i++ {
		all = append(all, fmt.Sprint("s", i))
	}
	return list(all)
}

// rungAbove names what a stage waits for in a ladder: after s0, each pair waits for the pair before.
func rungAbove(i int) string {
	first := i - (i+1)%2
	return names(first-2, first)
}

func loopTo(target int) string   { return fmt.Sprintf("run: x, onFailure: s%d", max(target, 0)) }
func toPrevious(i, _ int) string { return loopTo(i - 1) }
func toFirst(_, _ int) string    { return loopTo(0) }

// withSideBranch makes the last stage a branch off the first.
func withSideBranch(chain shape) shape {
	return func(i, n int) string {
		if i == n-1 {
			return "run: x, after: [s0]"
		}
		return chain(i, n)
	}
}

var shapes = []struct {
	name  string
	stage shape
}{
	{"chain", func(_, _ int) string { return "run: x" }},
	{"fan-out", func(i, n int) string {
		if i == n-1 {
			return "run: x, after: " + names(1, i)
		}
		return "run: x, after: " + names(0, min(i, 1))
	}},
	{"ladder", func(i, _ int) string { return "run: x, after: " + rungAbove(i) }},
	{"ladder-reading-the-first", func(i, _ int) string { return "run: x, when: stages.s0.ok, after: " + rungAbove(i) }},
	{"ladder-in-a-loop", func(i, n int) string {
		if i == n-1 {
			return loopTo(1) + ", after: " + rungAbove(i)
		}
		return "agents: [coder], prompt: x, after: " + rungAbove(i)
	}},
	{"self-loops", func(i, _ int) string { return loopTo(i) }},
	{"loops-to-previous", toPrevious},
	{"loops-to-previous-side-branch", withSideBranch(toPrevious)},
	{"loops-to-first", toFirst},
	{"loops-to-first-side-branch", withSideBranch(toFirst)},
	{"loops-each-with-a-side-branch", func(i, _ int) string {
		if i%2 == 1 {
			return "run: x"
		}
		return loopTo(i-2) + ", after: " + names(i-2, i-1)
	}},
	{"skipped-by-when", func(_, _ int) string { return "run: x, when: not stages.s0.ok" }},
	{"skipped-by-end", func(i, _ int) string { return "run: x, onSuccess: " + []string{"end", "continue"}[min(i, 1)] }},
	{"skipped-by-jump", func(i, n int) string {
		return "run: x, onSuccess: " + []string{fmt.Sprint("s", n-1), "continue"}[min(i, 1)]
	}},
}

func (s shape) text(n int) string {
	var text strings.Builder
	text.WriteString("---\nstages:\n")
	for i := range n {
		fmt.Fprintf(&text, "- {name: s%d, %s}\n", i, s(i, n))
	}
	return text.String() + "---\n"
}

// perStage runs a benchmark at each size, and reports its time for one stage or item.
func perStage(b *testing.B, prepare func(b *testing.B, n int) func()) {
	for _, n := range []int{2_000, 20_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for once := prepare(b, n); b.Loop(); {
				once()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/stage")
		})
	}
}

func mustCompile(t testing.TB, text string) *plan.Plan {
	p, err := compile("main", map[string]string{"main": text})
	if err != nil {
		t.Fatalf("%.500s", err)
	}
	return p
}

// BenchmarkCompile leaves parsing out.
func BenchmarkCompile(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			perStage(b, func(b *testing.B, n int) func() {
				def := mustCompile(b, s.stage.text(n)).Root.Def
				return func() {
					if _, err := plan.Compile(def, plan.Params{Catalog: definitions.Frozen(nil)}); err != nil {
						b.Fatal(err)
					}
				}
			})
		})
	}
}

func BenchmarkRun(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			perStage(b, func(b *testing.B, n int) func() {
				p := mustCompile(b, s.stage.text(n))
				return func() { runToEnd(b, p, machine.Event{Holds: s.name != "skipped-by-when"}) }
			})
		})
	}
	b.Run("forEach", func(b *testing.B) {
		perStage(b, func(b *testing.B, n int) func() {
			p := mustCompile(b, "---\nstages: [{name: each, forEach: '[]', run: x}]\n---\n")
			entered := machine.Event{Holds: true, Settings: plan.Settings{Concurrency: 8}}
			for i := range n {
				entered.Items = append(entered.Items, value.Of(i))
			}
			return func() { runToEnd(b, p, entered) }
		})
	})
}

// runToEnd has every step succeed, but for one failure of each self-loop and of the last loop.
func runToEnd(b *testing.B, p *plan.Plan, entered machine.Event) {
	m := machine.New(p)
	var last *plan.Stage
	for _, s := range p.Root.Stages {
		if len(s.OnFailure) > 0 {
			last = s
		}
	}
	for events := []machine.Event{{Kind: machine.Began}}; len(events) > 0; events = events[1:] {
		commands, err := m.Apply(events[0])
		if err != nil {
			b.Fatal(err)
		}
		for _, c := range commands {
			e := entered
			if e.Kind, e.Address, e.Tree = answeredBy[c.Kind], c.At, "tree"; c.Kind == machine.Start {
				events = append(events, machine.Event{Kind: machine.Started, Address: c.At})
				e = machine.Event{Kind: machine.Finished, Address: c.At, Result: &machine.Result{}}
				if s := p.Root.Stage(c.At.Stage); c.At.Visit == 1 && len(s.OnFailure) > 0 && (s == last || s.OnFailure[0].Target == s) {
					e.Result.Reason = machine.ReasonExit
				}
			}
			events = append(events, e)
		}
	}
	if m.Status != machine.Succeeded {
		b.Fatalf("the run is %s", m.Status)
	}
}
