package definitions

import (
	"strings"
	"testing"
)

const green = `---
description: Drive the tests back to green.
command: { aliases: [/g, green] }
isolation: none
x-slow: &slow { timeout: 10m, retries: 2 }
params:
  max-rounds: { type: int, default: 3, min: 1 }
  go: { type: string, default: 1.20 }
require: { check: params.max_rounds < 9, message: Too many }
stages:
  - name: baseline
    gates: [tests, { use: lint, with: { fast: true } }, { judge: reviewer, rubric: Be fair, protect: ./tests/ }]
    onSuccess: end
  - name: diagnose
    <<: *slow
    retries: 1
    output: { cause: string, files: "string[]" }
    session: continue
  - name: fix
    agents: coder
    mayEdit: "*.snap"
    permissionOverrides: { canShell: false, writeScopes: [] }
  - name: verify
    after: []
    when: false
    run: true
    env: { GO: 1.20, DAY: 2024-01-02, LIST: [1, 2.5, null] }
    onFailure: [{ to: diagnose, maxPasses: "{{ params.max_rounds }}" }, fail]
handoff: { webhook: "https://example.com/hook" }
---
Prose.

## diagnose

Find the cause.
## Notes
~~~
## fix
~~~
- ~~~
  code
  ~~~
<tag>
</tag>
## fix ##
Fix {{ it }}.

## verify
Prose again.
`

func TestWorkflow(t *testing.T) {
	w := mustParse[*Workflow](t, "green.workflow.md", green)
	baseline, diagnose, fix, verify := w.Stages[0], w.Stages[1], w.Stages[2], w.Stages[3]
	equal(t, "commands", w.Commands, []string{"green", "g"})
	equal(t, "params", []any{w.Params[0].Key(), w.Params[0].Default, w.Params[1].Default}, []any{"max_rounds", 3, "1.20"})
	equal(t, "require", w.Require[0].Message.Data(), any("Too many"))
	equal(t, "kinds", []StageKind{baseline.Kind, diagnose.Kind, fix.Kind, verify.Kind}, []StageKind{Gates, Agents, Agents, Run})

	judge := baseline.Gates[2].Inline
	equal(t, "gates", []string{baseline.Gates[0].Name.Value, baseline.Gates[1].With[0].Key.Value, judge.Name, judge.Rubric.Value, judge.Protect[0].Value},
		[]string{"tests", "fast", "judge", "Be fair", "./tests/"})
	equal(t, "default agent", diagnose.Agents, []Text{{Value: "general-purpose", Pos: diagnose.Name.Pos}})
	equal(t, "merged keys", []any{diagnose.Timeout.Data(), diagnose.Retries.Data(), diagnose.ContinueSession}, []any{"10m", 1, true})
	equal(t, "output", diagnose.Output.Data(), any(map[string]any{"cause": "string", "files": "string[]"}))
	equal(t, "list of one", fix.MayEdit.Data(), any([]any{"*.snap"}))
	equal(t, "overrides", *fix.Overrides, Overrides{Pos: fix.Overrides.Pos, CanShell: new(false), WriteScopes: []string{}})
	equal(t, "after", []bool{fix.HasAfter, verify.HasAfter}, []bool{false, true})
	equal(t, "scalars as text", []string{verify.When.Value, verify.Run.Value}, []string{"false", "true"})
	equal(t, "env", (&Value{IsMap: true, Map: verify.Env}).Data(), any(map[string]any{"GO": "1.20", "DAY": "2024-01-02", "LIST": []any{1, 2.5, nil}}))
	equal(t, "rules", []string{baseline.OnSuccess[0].To.Value, verify.OnFailure[0].To.Value, verify.OnFailure[1].To.Value}, []string{"end", "diagnose", "fail"})
	equal(t, "handoff", w.Handoffs[0].On, "success")
	equal(t, "prompts", []string{diagnose.Prompt.Value, fix.Prompt.Value, verify.Prompt.Value},
		[]string{"Find the cause.\n## Notes\n~~~\n## fix\n~~~\n- ~~~\n  code\n  ~~~\n<tag>\n</tag>", "Fix {{ it }}.", ""})
}

func TestUntidyFilesLoadAsCleanOnes(t *testing.T) {
	const want = "Use when: tests fail, as in: this"
	clean := strings.Replace(green, "Drive the tests back to green.", `"`+want+`"`, 1)
	for name, text := range map[string]string{
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":           "\uFEFF" + clean,
		"blank lines":   "\n \n" + clean,
		"padded fences": strings.ReplaceAll(clean, "---\n", "--- \n"),
		"colon":         strings.Replace(green, "Drive the tests back to green.", want, 1),
		"folded colon":  strings.Replace(green, "Drive the tests back to green.", "Use when:\n  tests fail, as in: this", 1),
	} {
		w := mustParse[*Workflow](t, "green.workflow.md", text)
		equal(t, name, []string{w.Description, w.Stages[2].Prompt.Value}, []string{want, "Fix {{ it }}."})
	}
}

func TestTextAt(t *testing.T) {
	for _, prompt := range []string{
		"é plain X", "plain\n      folded X", "X", "&a !!str anchored X",
		"'it''s X'", `"a\n\"\u00e9\x20\\ X"`, "\"a \\\n      b X\"",
		"| # note\n      a\n\n        b X\n", ">-\n      a\n      b\n\n      X",
	} {
		w := mustParse[*Workflow](t, "w.workflow.md", "\n---\nstages:\n  - name: a\n    prompt: "+prompt+"\n  - name: b\n---\n## b\n\né\n  X")
		for i, s := range w.Stages {
			want := strings.Index(w.File.Text, "X")
			if i == 1 {
				want = len(w.File.Text) - 1
			}
			equal(t, prompt, s.Prompt.At(strings.Index(s.Prompt.Value, "X")).offset(), want)
		}
	}
}

func TestOtherKinds(t *testing.T) {
	role := mustParse[*Role](t, "a.role.md", "---\nname: b\nskills: go\neffort: low\n---\n\nBe {{ brief }}.\n")
	equal(t, "role", []string{role.Name, role.AgentType, role.Skills[0].Value, role.Effort, role.Prompt}, []string{"b", "general-purpose", "go", "low", "Be {{ brief }}."})
	skill := mustParse[*Skill](t, "a.skill.md", "---\nversion: 1.10\ntags: [x]\n---\nDo.")
	equal(t, "skill", *skill, Skill{File: skill.File, Name: "a", Version: "1.10", Tags: []string{"x"}, Instructions: "Do."})
	gate := mustParse[*Gate](t, "a.gate.md", "---\njudge: reviewer\nparams: {strict: {type: bool}}\n---\nNo TODOs.")
	equal(t, "gate", []string{gate.Name, gate.Rubric.Value, gate.Params[0].Type}, []string{"a", "No TODOs.", "bool"})
	crew := mustParse[*Crew](t, "a.crew.md", "---\nmembers: [{name: x, role: coder}, tester]\nworkflows: {/ship: release}\n---\n")
	equal(t, "crew", []string{crew.Topology, crew.Members[0].Name.Value, crew.Members[1].Name.Value, crew.Workflows[0].Command}, []string{"hub", "x", "tester", "ship"})
}

func TestAgentFiles(t *testing.T) {
	for keys, want := range map[string]string{
		"":                                       "general-purpose",
		"tools: ['*']":                           "general-purpose",
		"tools: []":                              "explorer",
		"tools: Read, Grep, WebFetch, mcp__edit": "explorer",
		"tools: Read, Bash(git log, edit)":       "tester",
		"disallowedTools: Write, Edit":           "tester",
		"tools: Read Edit":                       "coder without a shell",
		"tools: [edit/editFiles, execute/runInTerminal]": "coder",
	} {
		role := mustParse[*Role](t, "a.agent.md", "---\nname: A Title\nmodel: inherit\nhooks: {{ x }}\n"+keys+"\n---\nHelp.")
		got := role.AgentType
		if role.Overrides != nil && !*role.Overrides.CanShell {
			got += " without a shell"
		}
		equal(t, keys, []string{got, role.Name, role.Model}, []string{want, "a", ""})
	}
}

func TestJSONSchema(t *testing.T) {
	for _, kind := range Kinds {
		schema := JSONSchema(kind)
		_, err := schema.Resolve(nil)
		check(t, err)
		for name, property := range schema.Properties {
			if property.Description == "" {
				t.Errorf("%s: %s has no description", kind, name)
			}
		}
	}
	schema, _ := JSONSchema(KindWorkflow).Resolve(nil)
	validate := func(text string) error {
		head, _ := (&reader{file: &File{Text: text}}).document()
		return schema.Validate(head.Data())
	}
	check(t, validate(green))
	if validate(strings.Replace(green, "session:", "sesion:", 1)) == nil {
		t.Error("the schema accepts an unknown key")
	}
}
