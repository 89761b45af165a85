package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleet/fleet/engine/plan"
)

func BenchmarkCheckSmall(b *testing.B) {
	c := readCorpus(b)
	def, err := c.catalog.Workflow("green")
	must(b, err)
	b.ReportAllocs()
	for b.Loop() {
		if problems := plan.Check(def, plan.Params{Catalog: c.catalog}); problems != nil {
			b.Fatal(problems)
		}
	}
}

// shapes give the keys of stage i of n, from 1. Stage 0 is a plain command.
var shapes = []struct {
	name   string
	broken bool
	keys   func(i, n int) string
}{
	{"chain", false, func(int, int) string { return "run: x" }},
	{"reads", false, func(i, _ int) string { return fmt.Sprintf(`prompt: "{{stages.s%d.text}} {{stages.s%d.ok}}"`, i-1, i/2) }},
	{"default-prompts", false, func(int, int) string { return "agents: [coder]" }},
	{"gates", false, func(int, int) string { return "gates: [tests]" }},
	{"fan-out", false, func(int, int) string { return `after: [s0], prompt: "{{stages.s0.text}}"` }},
	{"loops", false, func(i, _ int) string { return fmt.Sprintf(`prompt: "{{from.text}}", onFailure: s%d`, i-1) }},
	{"loops-to-start", false, func(i, n int) string { return fmt.Sprintf(`when: stages.s%d.ok, onFailure: s0`, min(i+1, n-1)) }},
	{"jumps", false, func(i, n int) string {
		if i == n-1 {
			return "run: x"
		}
		return fmt.Sprintf("run: x, onFailure: s%d", n-1)
	}},
	{"misspelt-fields", true, func(i, _ int) string { return fmt.Sprintf(`when: stages.s%d.okk`, i-1) }},
	{"unknown-stages", true, func(i, _ int) string { return fmt.Sprintf(`after: [t%d], when: stages.t%[1]d.ok`, i) }},
	{"unknown-keys", true, func(int, int) string { return "runn: x" }},
	{"unknown-roles", true, func(int, int) string { return "agents: [codr]" }},
	{"races", true, func(i, _ int) string { return fmt.Sprintf(`after: [], when: stages.s%d.ok`, i-1) }},
	{"races-of-two-chains", true, func(i, _ int) string { return fmt.Sprintf(`after: [s%d], when: stages.s%d.ok`, max(i-2, 0), i-1) }},
	{"reads-past-loops", true, func(i, n int) string { return fmt.Sprintf(`when: stages.s%d.ok, onFailure: s%d`, min(i+1, n-1), i) }},
}

// BenchmarkCheckStages shows that the cost of a stage does not grow with their number.
func BenchmarkCheckStages(b *testing.B) {
	catalog := catalogOf(b)
	for _, shape := range shapes {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				var text strings.Builder
				for i := 1; i < n; i++ {
					fmt.Fprintf(&text, "- {name: s%d, %s}\n", i, shape.keys(i, n))
				}
				def, parsed := parseFile(fileOf("w.workflow.md", "---\nstages:\n- {name: s0, run: x}\n"+text.String()+"---\n"+strings.Repeat("Do the work. ", 1000)))
				for b.Loop() {
					if found := len(parsed) + len(plan.Check(def, plan.Params{Catalog: catalog, Parsed: parsed})); shape.broken != (found >= n-3) || !shape.broken && found > 0 {
						b.Fatalf("%d problems", found)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/stage")
			})
		}
	}
}
