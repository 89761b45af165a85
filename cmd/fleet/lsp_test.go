package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/internal/files"
)

const (
	demoFile = ".fleet/workflows/demo.workflow.md"
	lintFile = ".fleet/gates/lint.gate.md"
	// demoHead is the start of a workflow, which each case goes on with.
	demoHead = `---
params:
  max-rounds: { type: int, description: How often to try. }
stages:
  - name: first-look
    prompt: Look.
    output: { verdict: { enum: [pass, fail] }, findings: [{ file: string, line: int }] }
  - { name: aside, after: [], run: touch ran }
  - name: fix
    after: first-look
`
)

func TestLSPDiagnosticsAreThoseOfCheck(t *testing.T) {
	t.Parallel()
	const text = "\uFEFF---\r\nstages:\r\n  - { name: a, prompt: \"😀é {{ parms.x }}\", agents: [codr] }\r\n  - { name: b, set: { x: 1 }, timeout: 1s, gates: [lint] }\r\n" +
		"  - { name: c, set: { x: 1 }, timeout: 1s }\r\n---"
	s := newProject(t, "fleet", map[string]string{lintFile: "---\nrun: touch ran\nprotekt: x\n---\n", ".fleet/workflows/twin.workflow.md": "---\nname: demo\nstages: [{name: a, wait: 1s}]\n---\n"})
	e := s.editor()
	e.put(demoFile, text)
	e.settle()
	var got, want []string
	for uri, list := range e.shown {
		for _, d := range list {
			got = append(got, fmt.Sprint(filepath.Base(uri), d.Range.Start.Line+1, *d.Severity == protocol.DiagnosticSeverityWarning, d.Message))
		}
	}
	s.write(filepath.Join(s.dir, demoFile), text)
	out, _ := s.command("fleet", "check", "--json").Output() // it finds faults
	var problems []struct {
		Path, Severity, Message string
		Line                    int
	}
	s.check(json.Unmarshal(out, &problems))
	for _, p := range problems {
		if !strings.HasSuffix(p.Path, "twin.workflow.md") {
			want = append(want, fmt.Sprint(filepath.Base(p.Path), p.Line, p.Severity == "warning", p.Message))
		}
	}
	slices.Sort(got)
	if slices.Sort(want); len(want) < 5 || !slices.Equal(got, want) {
		t.Fatalf("the editor shows\n%s\nand check says\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}

	before, _, _ := strings.Cut(text, "codr")
	typo := protocol.Range{Start: endOf(before), End: endOf(before + "codr")}
	atTypo := func(d protocol.Diagnostic) bool { return d.Range == typo }
	if !slices.ContainsFunc(e.shown[e.id(demoFile).URI], atTypo) {
		t.Errorf("nothing is shown at %v: %v", typo, e.shown)
	}
	e.change(demoFile, protocol.TextDocumentContentChangeEvent{Range: &typo, Text: "coder"})
	if e.settle(); len(e.shown[e.id(demoFile).URI]) != len(want)-2 {
		t.Errorf("after mending one: %v", e.shown)
	}
	if files.Exists(filepath.Join(s.dir, "ran")) {
		t.Error("a command ran")
	}
}

func TestLSPReadsOtherOpenFiles(t *testing.T) {
	t.Parallel()
	const prompt = ".fleet/workflows/demo/b.prompt.md"
	e := newProject(t, "fleet", map[string]string{prompt: "Go."}).editor()
	shows := func(name, message string) {
		e.await(func(p protocol.PublishDiagnosticsParams) bool {
			return p.URI == e.id(name).URI && (len(p.Diagnostics) == 0 && message == "" || len(p.Diagnostics) == 1 && message != "" && strings.Contains(p.Diagnostics[0].Message, message))
		})
	}
	e.put("README.md", "Not a definition.")
	e.put(demoFile, "---\nstages: [{name: a, gates: [lint]}, {name: b}]\n---\n")
	shows(demoFile, `unknown gate "lint"`)
	e.put(lintFile, "---\nrun: make\n---\n") // it has never been saved, and nor has its folder
	shows(demoFile, "")
	e.put(prompt, "{{ stages.z }}")
	shows(prompt, `no stage "z"`)
	e.notify("textDocument/didClose", protocol.DidCloseTextDocumentParams{TextDocument: e.id(prompt)})
	shows(prompt, "")
	e.notify("textDocument/didClose", protocol.DidCloseTextDocumentParams{TextDocument: e.id(lintFile)})
	shows(demoFile, `unknown gate "lint"`)
	if _, shown := e.shown[e.id("README.md").URI]; shown {
		t.Error("a README was checked")
	}
}

func TestLSPChecksTestsAndSeesTheDisk(t *testing.T) {
	t.Parallel()
	const test, foreign = ".fleet/workflows/demo.test.yaml", "charts/alerts.test.yaml"
	e := newProject(t, "fleet", map[string]string{demoFile: "---\nstages: [{name: build, run: make}]\n---\n", foreign: ""}).editor()
	e.put(foreign, "rule_files: [a]\n")
	e.put(test, "cases:\n  - name: one\n    stubs: { built: [{}] }\n    expect: { status: succeeded }\n")
	e.await(func(p protocol.PublishDiagnosticsParams) bool {
		return p.URI == e.id(foreign).URI && len(e.shown[e.id(test).URI]) > 0
	})
	if got := e.shown[e.id(test).URI]; got[0].Range.Start.Line != 2 || !strings.Contains(got[0].Message, `"built"`) || len(e.shown[e.id(foreign).URI]) > 0 {
		t.Fatalf("the editor shows %v", e.shown)
	}
	e.write(filepath.Join(e.dir, demoFile), "---\nstages: [{name: built, run: make}]\n---\n")
	e.notify("workspace/didChangeWatchedFiles", protocol.DidChangeWatchedFilesParams{Changes: []protocol.FileEvent{{URI: e.id(demoFile).URI, Type: protocol.FileChangeTypeChanged}}})
	e.await(func(p protocol.PublishDiagnosticsParams) bool {
		return p.URI == e.id(test).URI && len(p.Diagnostics) == 0
	})
}

func TestLSPCompletion(t *testing.T) {
	t.Parallel()
	e := newProject(t, "fleet", map[string]string{lintFile: "---\nparams: {strict: {type: bool}}\nrun: make\n---\n"}).editor()
	for _, c := range []struct{ file, text, want string }{ // "-" marks what must be absent, and "" wants nothing
		{demoFile, "---\n¦", "stages params -agents"},
		{demoFile, demoHead + "    ¦\n---\n", "agents onFailure -after -name -stages"},
		{demoFile, demoHead + "    onF¦\n    when: [\n", "onFailure -agents"},
		{demoFile, demoHead + "  - ¦", "name after"},
		{demoFile, demoHead + "    onFailure: { to: fix, ¦", "maxPasses -to -fix"},
		{demoFile, demoHead + "    onFailure: ¦", "first-look fix continue -end -to"},
		{demoFile, demoHead + "    session: ¦", "fresh continue"},
		{demoFile, demoHead + "  - name: last\n    after: [fix, ¦\n  - name: later", "aside later -last"},
		{demoFile, demoHead + "    agents:\r\n    - coder\r\n    - rev¦\r\n", "reviewer code-reviewer -tester"},
		{demoFile, demoHead + "    gates: [¦]", "lint tests -coder"},
		{demoFile, demoHead + "    gates:\n      - use: lint\n        with: { ¦ }", "strict"},
		{demoFile, demoHead + "    when: ¦\n---\n", "params stages from -item -output"},
		{demoFile, demoHead + "    when: stages.¦", "first_look -aside"},
		{demoFile, demoHead + "    when: not from.output.¦\n    broken here\n    gates: [tests\n---\n", "verdict findings"},
		{demoFile, demoHead + "    ask: \"😀 {{ params.¦", "max_rounds"},
		{demoFile, demoHead + "    forEach: from.output.findings\n    set: { x: '{{ item.¦", "file line"},
		{demoFile, demoHead + "    onSuccess: [{ to: end, when: ¦ }]", "output ok"},
		{demoFile, demoHead + "    prompt: |\n      name: x\n      {{ run.usage.¦", "costUsd"},
		{demoFile, demoHead + "---\n## fix\n{{ stages.first_look.output?.findings[0].¦", "file line"},
		{demoFile, demoHead + "---\n## ¦", "fix"},
		{demoFile, demoHead + "---\n## fix\n{{ visit }} stages.¦", ""},
		{demoFile, demoHead + "    run: echo {{ params.¦", ""},
		{demoFile, demoHead + "    ask: params.¦", ""},
		{demoFile, demoHead + "    # ¦", ""},
		{".fleet/gates/new.gate.md", "---\nparams: {n: {}}\ncheck: params.¦", "n"},
		{".fleet/roles/new.role.md", "---\nagent_type: ¦", "explorer coder"},
		{".fleet/workflows/demo.test.yaml", "cases:\n  - stubs:\n      fix: [{ ¦", "ok output"},
	} {
		var list protocol.CompletionList
		e.ask("completion", c.file, c.text, &list)
		var got []string
		for _, item := range list.Items {
			got = append(got, item.Label)
		}
		wrong := func(word string) bool {
			label, absent := strings.CutPrefix(word, "-")
			return slices.Contains(got, label) == absent
		}
		if slices.ContainsFunc(strings.Fields(c.want), wrong) || c.want == "" && got != nil {
			t.Errorf("%q gives %v, want %s", strings.TrimPrefix(c.text, demoHead), got, c.want)
		}
	}
}

func TestLSPHoverAndDefinition(t *testing.T) {
	t.Parallel()
	e := newProject(t, "fleet", map[string]string{lintFile: "---\ndescription: No lint.\nrun: make\n---\n"}).editor()
	for _, c := range []struct {
		text, help, file string
		line             uint32
	}{
		{"    ret¦ries: 2", "Further attempts within a visit", "", 0},
		{"    onFailure: ¦first-look", "name: first-look\nprompt: Look.", demoFile, 4},
		{"    gates: [li¦nt]", "No lint.", lintFile, 0},
		{"    agents: [coder¦]", "role (bundled)", "/roles/coder.role.md", 0},
		{"    when: params.max¦_rounds > 1", "int\n\nHow often to try.", demoFile, 2},
		{"    when: stages.first_l¦ook.ok", "stage", demoFile, 4},
		{"    when: from.output.ver¦dict == 'pass'", `one of ["pass","fail"]`, "", 0},
		{"---\n## f¦ix", "after: first-look", demoFile, 8},
	} {
		var hover struct{ Contents struct{ Value string } }
		var at protocol.Location
		e.ask("hover", demoFile, demoHead+c.text, &hover)
		e.ask("definition", demoFile, demoHead+c.text, &at)
		if !strings.Contains(hover.Contents.Value, c.help) || !strings.HasSuffix(at.URI, c.file) || (at.URI == "") != (c.file == "") || at.Range.Start.Line != c.line {
			t.Errorf("%q: the hover is %q, and the definition at %v", c.text, hover.Contents.Value, at)
		}
		if strings.HasPrefix(c.file, "/") {
			text, err := os.ReadFile(strings.TrimPrefix(at.URI, "file://"))
			e.check(err)
			e.contains(string(text), "agent_type: coder")
		}
	}
}

// BenchmarkLSP times answers about the last stage of a workflow that has 10,000.
func BenchmarkLSP(b *testing.B) {
	var text strings.Builder
	text.WriteString("---\nstages:\n")
	for i := range 10000 {
		fmt.Fprintf(&text, "  - name: s%d\n    run: echo %[1]d\n", i)
	}
	head := text.String() + "  - name: last\n    run: echo\n"
	e := newProject(b, buildFleet(b), map[string]string{demoFile: ""}).editor()
	b.Run("diagnostics", func(b *testing.B) {
		e.put(demoFile, head+"---\n")
		for e.settle(); b.Loop(); e.settle() {
			e.change(demoFile, protocol.TextDocumentContentChangeEvent{Range: &protocol.Range{Start: endOf(head), End: endOf(head)}, Text: "\n"})
		}
	})
	for _, c := range [][2]string{{"key", "    on"}, {"stage", "    after: s99"}, {"field", "    when: stages.s99"}} {
		b.Run(c[0], func(b *testing.B) {
			e.put(demoFile, head+c[1]+"\n---\n")
			for e.settle(); b.Loop(); {
				var list protocol.CompletionList
				if e.askAt("completion", demoFile, endOf(head+c[1]), &list); len(list.Items) == 0 {
					b.Fatal("nothing is offered")
				}
			}
		})
	}
}
