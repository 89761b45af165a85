// Package plantest gives tests plans, written out or drawn at random, and runs them with no effects.
package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// Compile compiles the workflow "main" from the frontmatter of workflows, by name.
func Compile(workflows map[string]string) (*plan.Plan, error) {
	var files []*definitions.File
	for name, head := range workflows {
		text := "---\n" + strings.TrimSpace(head) + "\n---\nDo the work.\n"
		files = append(files, &definitions.File{Kind: definitions.KindWorkflow, Name: name, Tier: definitions.User, Path: name + ".workflow.md", Text: text, Trusted: true})
	}
	catalog := definitions.Frozen(files)
	w, err := catalog.Workflow("main")
	if err != nil {
		return nil, err
	}
	return plan.Compile(w, plan.Params{Catalog: catalog})
}

// The most that a drawn workflow's counts and limits can be, where only a run can tell them.
const (
	UnknownCount  = 3
	UnknownMillis = 40
)

// Draw returns a plan with loops, jumps, retries, fan-outs, gates, calls and
// handoffs. Unless it may branch, its stages and their items run one at a time.
func Draw(t *rapid.T, mayBranch bool) *plan.Plan {
	g := generator{t, mayBranch}
	workflows := map[string]string{"main": g.workflow(5, "child"), "child": g.workflow(2, "")}
	t.Log(workflows["main"], "\n", workflows["child"])
	p, err := Compile(workflows)
	if err != nil && strings.Contains(err.Error(), "loop back over each other") {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return p
}

type generator struct {
	t         *rapid.T
	mayBranch bool
}

func (g generator) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(g.t, "choice")
}

func (g generator) count() string {
	return g.pick("2", "1", "3", `"{{ params.n }}"`, `"{{ min(visit + 1, 3) }}"`)
}

func (g generator) workflow(most int, callee string) string {
	n := rapid.IntRange(1, most).Draw(g.t, "stages")
	after, ancestors := make([][]string, n), make([]map[int]bool, n)
	for i := range n {
		ancestors[i] = map[int]bool{i: true}
		for j := range i {
			if g.mayBranch && rapid.Bool().Draw(g.t, "edge") || !g.mayBranch && j == i-1 {
				after[i] = append(after[i], fmt.Sprint("s", j))
				maps.Copy(ancestors[i], ancestors[j])
			}
		}
	}
	text := "params: { n: { type: int, default: 2 } }\n" + g.pick("phaseTimeoutMs: 30", "phaseTimeoutMs: '{{ params.n * 10 }}'") + "\nstages:\n"
	for i := range n {
		keys := []string{fmt.Sprintf("name: s%d, after: [%s]", i, strings.Join(after[i], ", ")), g.work(callee), g.rules("onSuccess", i, ancestors), g.rules("onFailure", i, ancestors)}
		keys = append(keys, g.pick("", "", "retries: 1", "retries: "+g.count()), g.pick("", "", "", "always: true", "when: params.n > 2", "when: visit > 1"))
		if items := g.pick("", "", "", `"[1, 2]"`, `"1..params.n"`, `"1..min(visit, 3)"`, `"[]"`); items != "" && g.mayBranch {
			keys = append(keys, "forEach: "+items)
		} else if items != "" {
			keys = append(keys, "concurrency: 1, forEach: "+items)
		}
		text += "  - { " + strings.Join(slices.DeleteFunc(keys, func(key string) bool { return key == "" }), ", ") + " }\n"
	}
	text += "outputs: { last: '{{ stages.s0.text }}' }\n"
	if callee != "" {
		text += g.pick("", "", "handoff: [{ on: failure, workflow: "+callee+" }]")
	}
	return text
}

func (g generator) work(callee string) string {
	kinds := []string{"agents: [coder]", "agents: [reviewer], output: { n: int }", "agents: [coder, reviewer]", "agents: [coder, coder], workers_required: 1", "run: x", "run: x, output: { n: int }"}
	if g.mayBranch {
		kinds = append(kinds, "agents: [coder, reviewer], parallel: true", "ask: Go on")
	}
	if callee != "" {
		kinds = append(kinds, "workflow: "+callee, "workflow: "+callee+", with: { n: "+g.count()+" }")
	}
	gates := "gates: " + g.pick("[{ run: x }]", "[{ run: x, timeout: 50ms }, { run: y }]", "[{ judge: reviewer, rubric: Good }, { check: visit > 1 }, { run: x }]")
	kind := g.pick(kinds...)
	limit := g.pick("", "", ", timeout: 10ms", `, timeout: "{{ visit > 1 ? '40ms' : '10ms' }}"`)
	return g.pick(kind+limit, kind+limit+", "+gates, gates+limit, g.pick("wait: 20ms", "set: { a: 1 }", "set: { a: 1 }, "+gates))
}

func (g generator) rules(key string, stage int, ancestors []map[int]bool) string {
	targets := []string{"continue", "fail"}
	for other := range ancestors {
		if ancestors[stage][other] {
			targets = slices.Insert(targets, 0, fmt.Sprintf("s%d, maxPasses: %s", other, g.count()))
		} else if ancestors[other][stage] {
			targets = append(targets, fmt.Sprint("s", other))
		}
	}
	var rules []string
	for range rapid.IntRange(0, 2).Draw(g.t, "rules") {
		rules = append(rules, "{ to: "+g.pick(targets...)+g.pick("", "", ", when: visit > 1", ", when: params.n == 1")+" }")
	}
	return key + ": [" + strings.Join(rules, ", ") + "]"
}
