package rehearse

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
)

// What differs between runs ends a provider's cached prefix, so only labels may follow it.
func TestBundledPromptsPutTheirFixedTextFirst(t *testing.T) {
	const maxLabels = 150
	expression := regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	for _, s := range bundledSuites(t) {
		for _, stage := range s.Workflow.Stages {
			text := stage.Prompt.Value
			if first := strings.Index(text, "{{"); first >= 0 {
				if late := expression.ReplaceAllString(text[first:], ""); len(late) > maxLabels {
					t.Errorf("%s, %s: move this before the first {{ }}: %q", s.Workflow.Name, stage.Name.Value, late)
				}
			}
		}
	}
}

// A call is what one agent is sent: its role with its skills, and then its prompt.
type call struct{ role, prompt string }

// ordinaryCalls rehearses the one case that some YAML describes.
func ordinaryCalls(t *testing.T, workflow, text string) (calls []call) {
	var parts map[string]any
	if err := yaml.Unmarshal([]byte(text), &parts); err != nil {
		t.Fatal(err)
	}
	file, _ := yaml.Marshal(map[string]any{"cases": []any{map[string]any{
		"name": "ordinary", "params": parts["params"], "stubs": parts["stubs"], "expect": map[string]any{"status": "succeeded"},
	}}})
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, workflow+".test.yaml"), file, 0o600); err != nil {
		t.Fatal(err)
	}
	finder := &Finder{Catalog: definitions.Open(definitions.Options{Bundled: bundled.FS, Dir: dir})}
	finder.AddTest(finder.Catalog.TestsIn(dir)[0])
	suites, problems := finder.Suites(func(*definitions.Workflow) plan.Params { return plan.Params{Catalog: finder.Catalog} })
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	r, err := watch(t.Context(), suites[0].plan, suites[0].Tests[0].Cases[0], func(task *engine.Task) {
		if task.Step.Role != nil {
			calls = append(calls, call{task.Step.Role.System, promptOf(task)})
		}
	})
	if err != nil || len(r.Failures) > 0 {
		t.Fatal(err, r.Failures)
	}
	return calls
}

// TestCostsAreCurrent compares the manual's table with a count. UPDATE_DOCS=1 rewrites it.
func TestCostsAreCurrent(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/ordinary.txtar")
	if err != nil {
		t.Fatal(err)
	}
	table := "| Autopilot | Agent calls | Bytes of roles | Bytes of prompts | In a fixed prefix |\n|---|---|---|---|---|\n"
	for _, f := range archive.Files[1:] {
		text := string(archive.Files[0].Data) + string(f.Data)
		calls, others := ordinaryCalls(t, f.Name, strings.ReplaceAll(text, "%", "a")), ordinaryCalls(t, f.Name, strings.ReplaceAll(text, "%", "b"))
		var roles, prompts, fixed int
		for _, c := range calls {
			longest := 0
			for _, other := range others { // items come in any order
				longest = max(longest, commonPrefix(c.role+c.prompt, other.role+other.prompt))
			}
			roles, prompts, fixed = roles+len(c.role), prompts+len(c.prompt), fixed+longest
		}
		table += fmt.Sprintf("| `%s` | %d | %d | %d | %d%% |\n", f.Name, len(calls), roles, prompts, 100*fixed/(roles+prompts))
	}

	const path, begin, end = "../../docs/performance.md", "<!-- generated: costs -->\n", "<!-- end -->\n"
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), begin)
	old, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s has no table of costs: %v", path, err)
	case os.Getenv("UPDATE_DOCS") != "":
		if err := os.WriteFile(path, []byte(before+begin+table+end+after), 0o600); err != nil {
			t.Fatal(err)
		}
	case old != table:
		t.Errorf("docs/performance.md is stale; run UPDATE_DOCS=1 go test ./internal/rehearse\n%s", table)
	}
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
