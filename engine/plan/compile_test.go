package plan_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

func TestDefaultPrompt(t *testing.T) {
	const result = "\n\n# Your stage: last\n\n## Result of first-one (succeeded)\n\n{{ reply }}"
	for _, c := range []struct{ name, stage, body, want string }{
		{"no body", "", "", result},
		{"a template", "", "On {{ params.topic }}, visit {{ visit }}.", "On cats, visit 1." + result},
		{"a section of params", "", "Intro {{ visit }}\n## first-one\n{{ params.topic }}", "Intro 1\n## first-one\ncats" + result},
		{"a section of its own stage", "", "{{ params.topic }}\n\n## first-one\n\n{{ run.id }}", "cats\n\n## first-one\n\n{{ run.id }}" + result},
		{"an item", `, forEach: "['x']"`, "Do.", "Do." + strings.Replace(result, "last", "last\n\n## Your item\n\nx", 1)},
	} {
		p := compileFirst(t, fileOf("w.workflow.md", "---\nparams: { topic: }\nstages: [{ name: first-one }, { name: last"+c.stage+" }]\n---\n"+c.body))
		var got string
		status, err := driveStubbed(t.Context(), p, map[string]any{"topic": "cats"}, func(task *engine.Task) engine.Outcome {
			got = task.Inputs.Prompt
			return engine.Outcome{Output: "{{ reply }}"}
		})
		if must(t, err); status != machine.Succeeded || got != c.want {
			t.Errorf("%s: %s\n got %q\nwant %q", c.name, status, got, c.want)
		}
	}
}

func TestUntrustedWorkflows(t *testing.T) {
	untrusted := func(name, stages string) *definitions.File {
		f := fileOf(name+".workflow.md", "---\nstages: ["+stages+"\n---\n")
		f.Tier, f.Trusted = definitions.Project, false
		return f
	}
	gate := fileOf("theirs.gate.md", "---\ncheck: true\n---\n")
	gate.Tier, gate.Trusted = definitions.Project, false
	others := []*definitions.File{
		gate,
		untrusted("their-script", "{ name: a, run: make }]"),
		fileOf("reads.workflow.md", "---\nstages: [{ name: a, agents: [explorer] }]\n---\n"),
		fileOf("runs.workflow.md", "---\nstages: [{ name: a, run: make }]\n---\n"),
		fileOf("calls.workflow.md", "---\nstages: [{ name: a, workflow: runs }]\n---\n"),
		fileOf("fine.gate.md", "---\ncheck: true\n---\n"),
	}
	for stages, want := range map[string]string{
		"{ name: a, agents: [explorer, reviewer], model: m, gates: [fine, { check: ok }] }]": "",
		"{ name: a, set: { n: 1 } }, { name: b, ask: Go }, { name: c, wait: 1s }]":           "",
		"{ name: a, workflow: reads }]":            "",
		"{ name: a, run: ls }]":                    "it runs a command;",
		"{ name: a, when: visit > 1, run: ls }]":   "it runs a command;",
		"{ name: a }]":                             `it uses "general-purpose", which can write or use a shell;`,
		"{ name: a, agents: [reviewer, tester] }]": `it uses "tester"`,
		"{ name: a, agents: [researcher] }]":       `it uses "researcher"`,
		"{ name: a, agents: [coder], permissionOverrides: { canWrite: false, canShell: false } }]":  "it overrides permissions;",
		"{ name: a, agents: [reviewer], provider: p }]":                                             "it chooses a provider;",
		"{ name: a, gates: [tests] }]":                                                              "it has a run gate;",
		"{ name: a, gates: [{ judge: reviewer, rubric: Good. }] }]":                                 "it has a judge gate;",
		"{ name: a, gates: [theirs], timeout: 1m }]":                                                `the gate "theirs" comes from this project`,
		"{ name: a, workflow: calls }]":                                                             `it calls "calls", which calls "runs", which runs a command;`,
		"{ name: a, set: { n: 1 } }]\nhandoff: [{ workflow: reads }]":                               "it has a handoff;",
		"{ name: a, set: { n: 1 } }]\nhandoff: [{ on: failure, webhook: 'http://127.0.0.1/hook' }]": "it has a handoff;",
	} {
		refusals := compileFirst(t, append([]*definitions.File{untrusted("w", stages)}, others...)...).Refusals
		if got := summarize(refusals); len(refusals) != min(len(want), 1) || !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", stages, got, cmp.Or(want, "no refusal"))
		}
	}

	for _, text := range []string{"stages: [{ name: a, workflow: their-script }]", "stages: [{ name: a }]\nhandoff: [{ workflow: their-script }]"} {
		p := compileFirst(t, append([]*definitions.File{fileOf("w.workflow.md", "---\n"+text+"\n---\n")}, others...)...)
		if got := summarize(p.Refusals); !strings.HasPrefix(got, `their-script:2:18: the project's workflow "their-script" is not trusted, and it runs a command;`) {
			t.Errorf("a trusted caller lent its trust: %s\n%s", text, got)
		}
	}
}

func TestPlanGathersWhatItsCalleesUse(t *testing.T) {
	p := compileFirst(t,
		fileOf("w.workflow.md", "---\nstages: [{ name: a, run: ls }, { name: b, run: ls, gates: [{ check: ok, protect: [b] }] }, { name: c, workflow: callee, when: from.output != '' }]\n---\n"),
		fileOf("callee.workflow.md", "---\nstages: [{ name: a, agents: [coder], skills: [root-cause], gates: [rubric, rubric] }]\n---\n"),
		fileOf("rubric.gate.md", "---\njudge: reviewer\nprotect: [b, a]\n---\nGood."),
	)
	var names []string
	for _, f := range p.Files {
		names = append(names, f.Name)
	}
	if want := []string{"w", "callee", "coder", "root-cause", "rubric", "reviewer"}; !slices.Equal(names, want) {
		t.Errorf("files: got %v, want %v", names, want)
	}
	if !slices.Equal(p.Protect, []string{"a", "b"}) || !p.ReadsDiff || !p.Root.Writes {
		t.Errorf("protects %v, reads the diff %v, writes %v", p.Protect, p.ReadsDiff, p.Root.Writes)
	}
	if a, b := p.Root.Stage("a"), p.Root.Stage("b"); a.OutputRead || !b.OutputRead {
		t.Errorf("output read: of a %v, of b %v", a.OutputRead, b.OutputRead)
	}
}

func TestUncheckedOpensWhatChecksRefuse(t *testing.T) {
	def, _ := parseFile(fileOf("w.workflow.md", `---
stages:
  - { name: a, run: "echo {{ params.x }}", env: { A: "{{ stages.b.txt }} {{ text }}" } }
  - { name: b, set: { n: 1 }, timeout: 1m }
---
`))
	params := plan.Params{Catalog: catalogOf(t)}
	if problems := plan.Check(def, params); len(problems) != 5 {
		t.Errorf("checked:\n%s", summarize(problems))
	}
	params.Unchecked = true
	_, err := plan.Compile(def.(*definitions.Workflow), params)
	must(t, err)
}

func TestOneTextShowsAHundredErrors(t *testing.T) {
	def, _ := parseFile(fileOf("w.workflow.md", "---\nstages: [{ name: a }]\n---\n## a\n"+strings.Repeat("{{ x }}\n", 150)))
	problems := plan.Check(def, plan.Params{Catalog: catalogOf(t)})
	if len(problems) != 101 || summarize(problems[100:]) != "w:105:4: this text has too many errors; 50 from here on are not shown" {
		t.Errorf("%d problems, ending:\n%s", len(problems), summarize(problems[len(problems)-1:]))
	}
}
