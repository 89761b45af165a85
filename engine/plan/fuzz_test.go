package plan_test

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

var mutants = flag.Int("mutants", 3000, "how many mutated definitions to try")

// A corpus holds the definitions of the script tests of fleet check.
type corpus struct {
	files   []*definitions.File
	valid   []*definitions.File
	catalog *definitions.Catalog // of those that others name
}

func readCorpus(t testing.TB) (c corpus) {
	scripts, err := filepath.Glob("../../testdata/check/*.txtar")
	must(t, err)
	var named []*definitions.File
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		must(t, err)
		for _, entry := range archive.Files {
			if !strings.HasSuffix(entry.Name, ".md") || strings.HasSuffix(entry.Name, ".prompt.md") {
				continue
			}
			f := fileOf(entry.Name, string(entry.Data))
			if c.files = append(c.files, f); strings.HasPrefix(f.Path, ".fleet/") {
				named = append(named, f)
			}
			if filepath.Base(script) == "valid.txtar" {
				c.valid = append(c.valid, f)
			}
		}
	}
	c.catalog = catalogOf(t, named...)
	return c
}

// try holds any text to these rules: each problem has a place and a
// message; Check and Compile agree; and what compiles opens again from its
// files, and runs to its end. It reports whether the text ran.
func (c corpus) try(t *testing.T, name, text string, random *rand.Rand) (ran bool) {
	defer func() {
		if fault := recover(); fault != nil || t.Failed() {
			t.Logf("%s:\n%s", name, text)
			if fault != nil {
				panic(fault)
			}
		}
	}()
	def, parsed := parseFile(fileOf("tried/"+filepath.Base(name), text))
	params := plan.Params{Catalog: c.catalog}
	problems := plan.Check(def, params)
	for _, p := range append(plan.Check(def, plan.Params{Catalog: c.catalog, Parsed: parsed}), problems...) {
		if p.Pos.File == nil || p.Pos.Line < 1 || p.Pos.Column < 1 || p.Message == "" {
			t.Fatalf("a problem has no place: %v", p)
		}
	}
	w, ok := def.(*definitions.Workflow)
	if !ok || parsed != nil {
		return false
	}
	p, err := plan.Compile(w, params)
	if (err == nil && p.Refusals == nil) != (problems.Err() == nil) {
		t.Fatalf("Check says %v\nCompile says %v", problems, err)
	}
	if err != nil {
		return false
	}
	frozen := definitions.Frozen(p.Files)
	if again, err := frozen.Load(w.File.Path); err == nil { // unless it shares its name with one that it calls
		_, err = plan.Compile(again.(*definitions.Workflow), plan.Params{Catalog: frozen, Unchecked: true})
		must(t, err)
	}
	return runAtRandom(t, p, random)
}

func runAtRandom(t *testing.T, p *plan.Plan, random *rand.Rand) bool {
	given := map[string]any{}
	for _, param := range p.Root.Def.Params {
		if param.Required {
			given[param.Key()] = "x"
		}
	}
	with, err := engine.Bind(p.Root, given)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second) // a mutant may allow any number of passes
	defer cancel()
	status, err := driveStubbed(ctx, p, with, func(task *engine.Task) engine.Outcome {
		switch {
		case random.IntN(6) == 0:
			return engine.Outcome{Failure: machine.Failure{Reason: machine.ReasonExit}, Text: "FAIL"}
		case task.Step.Kind == plan.Ask:
			return engine.Outcome{Output: map[string]any{"choice": "go", "comment": ""}}
		case task.Stage.Schema != nil:
			return engine.Outcome{Output: dataOf(task.Stage.Schema.Type(), random)}
		}
		return engine.Outcome{Output: "done"}
	})
	if must(t, err); status != machine.Succeeded && status != machine.Failed && ctx.Err() == nil {
		t.Fatalf("the run stopped as %s", status)
	}
	return true
}

func dataOf(t *expression.Type, random *rand.Rand) any {
	switch {
	case t == nil:
		return nil
	case len(t.Enum) > 0:
		return t.Enum[random.IntN(len(t.Enum))]
	case t.Kind == expression.List:
		return []any{dataOf(t.Elem, random), dataOf(t.Elem, random)}
	case t.Kind == expression.Object:
		fields := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
			fields[name] = dataOf(t.Fields[name], random)
		}
		return fields
	}
	return map[expression.Kind]any{expression.Bool: true, expression.Int: 4, expression.Number: 3.5, expression.String: "x"}[t.Kind]
}

var (
	splinters = strings.Fields(`null [] {} "" 0 -1 true [[]] {a:b} !x *x &x {{x}} "{{" "{{nil}}" "{{item}}" "{{from}}" "{{stages}}" "{{output}}" end fail continue a b`)
	stageKeys = []string{
		"after: []", "always: true", "once: true", "retries: 1", "when: visit < 2", "forEach: 1..2", "forEach: '[]'", "workers_required: 1",
		"onFailure: continue", "onSuccess: end", "gates: [tests]", "gates: [{ judge: reviewer }]", "gates: [approved]", "timeout: 1m", "artifact: a",
	}
)

// mutate drops, copies or swaps a line, changes a word, or adds a key to a stage.
func mutate(text, donor string, words *regexp.Regexp, random *rand.Rand) string {
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	lines := strings.SplitAfter(text, "\n")
	i, j := random.IntN(len(lines)), random.IntN(len(lines))
	switch random.IntN(7) {
	case 0:
		lines[i] = ""
	case 1:
		lines[i] += pick(strings.SplitAfter(donor, "\n"))
	case 2:
		lines[i], lines[j] = lines[j], lines[i]
	case 3:
		if lines[i] = strings.Replace(lines[i], "- { name:", "- { "+pick(stageKeys)+", name:", 1); strings.HasPrefix(lines[i], "  - name:") {
			lines[i] += "    " + pick(stageKeys) + "\n"
		}
	default:
		if found := words.FindAllString(lines[i], -1); found != nil {
			lines[i] = strings.Replace(lines[i], pick(found), pick([]string{pick(splinters), pick(append(words.FindAllString(text, -1), "x"))}), 1)
		}
	}
	return strings.Join(lines, "")
}

func TestMutatedDefinitions(t *testing.T) {
	c, words := readCorpus(t), regexp.MustCompile(`"[^"\n]*"|\[[^]\n]*]|[\w-]+`)
	ran := 0
	for seed := range uint64(*mutants) {
		random := rand.New(rand.NewPCG(seed, 0))
		among := [][]*definitions.File{c.files, c.valid}[seed%2]
		f := among[random.IntN(len(among))]
		text := f.Text
		for range 1 + random.IntN(3) {
			text = mutate(text, c.files[random.IntN(len(c.files))].Text, words, random)
		}
		if c.try(t, f.Path, text, random) {
			ran++
		}
	}
	if t.Logf("%d of %d mutants ran", ran, *mutants); ran < *mutants/20 {
		t.Error("too few for the test to mean much")
	}
}

func FuzzCheck(f *testing.F) {
	c := readCorpus(f)
	for _, file := range c.files {
		f.Add(file.Text, uint64(0))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		for _, name := range []string{"a.workflow.md", "a.gate.md", "a.role.md", "a.crew.md"} {
			c.try(t, name, text, rand.New(rand.NewPCG(seed, 0)))
		}
	})
}
