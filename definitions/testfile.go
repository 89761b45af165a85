package definitions

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/fleet/fleet/internal/suggest"
)

// KindTest is the kind of NAME.test.yaml, which holds the cases of one workflow.
const KindTest Kind = "test"

// A Test is a file of cases. Whether they fit their workflow is for their runner to check.
type Test struct {
	File     *File
	Workflow Text // by default the file's stem
	Cases    []*Case
	Problems Problems

	home testHome // where its workflow is looked for first
}

// A Case is one run of a workflow on stubs, and what must come of it.
type Case struct {
	Pos    Pos
	Name   Text
	Params []Entry
	Run    map[string]string // the fields of run, but for usage
	Stubs  Stubs
	Expect Expect
}

// A Named is an entry of a map whose keys are names in a workflow.
type Named[V any] struct {
	Name  Text
	Value V
}

var testKeys = sync.OnceValue(func() table[Test] {
	return table[Test]{
		field("workflow", text(), func(t *Test) *Text { return &t.Workflow }, "The workflow under test. By default, the file's stem."),
		field("cases", filled(listOf(testCase()), "a case"), func(t *Test) *[]*Case { return &t.Cases }, "The runs to make."),
	}
})

// TestSchema describes a test file.
func TestSchema() *jsonschema.Schema {
	s := testKeys().schema("cases")
	s.Schema, s.Title = JSONSchema(KindSkill).Schema, "fleet test"
	s.Defs = map[string]*jsonschema.Schema{"stub": stubGrammar().keys.schema()}
	return s
}

// ParseTest reads the text of a test that is not, or not yet, in a file.
func ParseTest(path, text string) *Test {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	return parseTest(&File{Kind: KindTest, Tier: Direct, Path: path, Text: text, index: newIndex(text)}, nil)
}

// parseTest reads a file, unless there were problems in getting its text.
func parseTest(f *File, problems Problems) *Test {
	f.Name, _ = testStem(f.Path)
	t, r := &Test{File: f}, &reader{file: f, Problems: problems}
	if problems == nil {
		if v := r.plainYAML(); v != nil && testKeys().fill(r, "a test", v, t) {
			r.need(v, "a test", "cases")
		}
	}
	if r.checkName(t.Workflow, "a workflow", definitionMarks); !isName(t.Workflow.Value, definitionMarks) {
		t.Workflow = Text{Value: f.Name, Pos: Pos{f, 1, 1}}
	}
	names := nameSet{}
	t.Cases = slices.DeleteFunc(t.Cases, func(c *Case) bool { return !names.add(r, c.Name, "case") })
	t.Problems = r.Sorted()
	return t
}

// plainYAML parses a whole file, or returns nil.
func (r *reader) plainYAML() *Value {
	root, failure := parseYAML(r.file.Text)
	if failure != nil {
		r.syntaxError(failure)
		return nil
	}
	root.Line, root.Column = max(root.Line, 1), max(root.Column, 1)
	b := builder{reader: r, bangs: strings.Contains(r.file.Text, "!")}
	if v := b.value(root, false); !b.overflowed && !v.broken {
		return v
	}
	return nil
}

func testCase() form[*Case] {
	keys := table[Case]{
		field("name", text(), func(c *Case) *Text { return &c.Name }, "What the case shows."),
		field("params", entries(), func(c *Case) *[]Entry { return &c.Params }, "The workflow's params."),
		field("run", runFacts(), func(c *Case) *map[string]string { return &c.Run }, "What expressions read from run."),
		field("stubs", stubGrammar().stages, func(c *Case) *Stubs { return &c.Stubs }, "For each stage with effects, one stub per visit. The last repeats."),
		field("expect", expect(), func(c *Case) *Expect { return &c.Expect }, "What must come of the run."),
	}
	return form[*Case]{func(r *reader, e Entry) *Case {
		c := &Case{Pos: e.Value.Pos}
		if keys.fill(r, "a case", e.Value, c) {
			r.need(e.Value, "a case", "name")
			r.need(e.Value, "a case", "expect")
		}
		if !c.Name.present() {
			return nil
		}
		return c
	}, func() *jsonschema.Schema { return keys.schema("name", "expect") }}
}

func runFacts() form[map[string]string] {
	type facts = map[string]string
	var keys table[facts]
	for _, name := range []string{"id", "workspace", "scratch", "branch", "base", "diff"} {
		read := func(r *reader, e Entry, into *facts) { (*into)[name] = verbatim().read(r, e) }
		keys = append(keys, key[facts]{name, "The value of run." + name + ".", read, verbatim().schema})
	}
	return form[facts]{func(r *reader, e Entry) facts {
		given := facts{}
		keys.fill(r, `"run"`, e.Value, &given)
		return given
	}, func() *jsonschema.Schema { return keys.schema() }}
}

// Arguments returns the case's params as Bind takes them, and reports those that are not declared.
func (c *Case) Arguments(declared Params) (given map[string]any, problems Problems) {
	given = map[string]any{}
	names := make([]string, len(declared))
	for i, p := range declared {
		names[i] = p.Name.Value
	}
	for _, e := range c.Params {
		if i := slices.IndexFunc(declared, func(p *Param) bool { return p.Key() == identifier(e.Key.Value) }); i >= 0 {
			given[e.Key.Value] = declared[i].literal(e.Value)
		} else {
			problems.Errorf(e.Key.Pos, "unknown param %q%s", e.Key.Value, suggest.Hint(e.Key.Value, names))
		}
	}
	return given, problems
}
