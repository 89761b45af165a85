package definitions

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Gate decides whether work passes. It has exactly one of Run, Check and Judge.
type Gate struct {
	File              *File
	Pos               Pos
	Name, Description string // an inline gate with no name is called "run", "check" or "judge"
	Params            Params
	Run, Check, Judge Text
	Rubric            Text // a judge's instructions
	Env               []Entry
	Dir, Timeout      *Value
	Protect           []Text // globs, read as in .gitignore
}

// Source returns the file that defines the gate.
func (g *Gate) Source() *File { return g.File }

// A GateUse is an entry of a stage's gates: a Name and its params, an Inline gate, or those that data has Named.
type GateUse struct {
	Pos    Pos
	Name   Text
	With   []Entry
	Inline *Gate
	Named  *Value
}

// gateKeys lists the keys that gate files and inline gates share.
func gateKeys() table[Gate] {
	type G = Gate
	return table[G]{
		field("description", prose(), func(g *G) *string { return &g.Description }, "What the gate checks."),
		field("run", text(), func(g *G) *Text { return &g.Run }, "A bash script. The gate passes if it exits with 0."),
		field("check", text(), func(g *G) *Text { return &g.Check }, "An expression. The gate passes if it is true."),
		field("judge", text(), func(g *G) *Text { return &g.Judge }, "A role that gives a verdict by the rubric."),
		field("env", environment(), func(g *G) *[]Entry { return &g.Env }, "Variables for the script."),
		field("dir", textTemplate(), func(g *G) **Value { return &g.Dir }, "The folder that the script runs in."),
		field("timeout", textTemplate(), func(g *G) **Value { return &g.Timeout }, "The limit on the script or the judge, such as 10m."),
		field("protect", listOf(form[Text]{(*reader).glob, scalarSchema}), func(g *G) *[]Text { return &g.Protect }, "Globs of the files that the verdict rests on. Agents' changes to them are put back."),
	}
}

var gateFileKeys = sync.OnceValue(func() table[Gate] {
	return slices.Concat(table[Gate]{nameKey[Gate]()}, gateKeys(), table[Gate]{
		field("params", params(), func(g *Gate) *Params { return &g.Params }, "Its inputs, which a stage gives under with."),
	})
})

func (r *reader) gateFile() Definition {
	head, body := r.document()
	if head == nil {
		return nil
	}
	g, _ := r.gate(gateFileKeys(), head)
	if g.Name = r.file.Name; g.Judge.present() {
		g.Rubric = body
	}
	return g
}

// gate reads a gate, and returns the key that says how it decides.
func (r *reader) gate(keys table[Gate], v *Value) (g *Gate, kind string) {
	g = &Gate{File: r.file, Pos: v.Pos}
	known := keys.fill(r, "a gate", v, g)
	if kind = r.onlyOne(v, "a gate", "run", "check", "judge"); kind != "" {
		r.idleWithout(v, []string{"run"}, "env", "dir")
		r.idleWithout(v, []string{"run", "judge"}, "timeout")
	} else if known {
		r.Errorf(v.Pos, `a gate needs "run", "check" or "judge"`)
	}
	return g, kind
}

// glob reads a pattern of workspace files, whose syntax the plan checks.
func (r *reader) glob(e Entry) Text {
	glob := r.text(e)
	if strings.Contains(glob.Value, "{{ ") {
		r.Errorf(glob.Pos, "%q is not a template; write the glob itself", e.Key.Value)
		return Text{}
	}
	return glob
}

func gateUses() form[[]GateUse] {
	named := table[GateUse]{
		field("use", text(), func(u *GateUse) *Text { return &u.Name }, "The name of a gate."),
		field("with", entries(), func(u *GateUse) *[]Entry { return &u.With }, "That gate's params."),
	}
	byData := table[GateUse]{
		field("named", listTemplate(), func(u *GateUse) **Value { return &u.Named }, "The names of gates, from a task or a param of the type gates."),
	}
	inline := append(gateKeys(),
		field("name", prose(), func(g *Gate) *string { return &g.Name }, "What to call the gate in results."),
		field("rubric", text(), func(g *Gate) *Text { return &g.Rubric }, "The judge's instructions."),
		field("prompt", text(), func(g *Gate) *Text { return &g.Rubric }, "The same as rubric."),
	)
	one := form[*GateUse]{func(r *reader, e Entry) *GateUse {
		use := &GateUse{Pos: e.Value.Pos}
		switch v := e.Value; {
		case !v.IsMap:
			use.Name = r.text(e)
		case v.has("named"):
			byData.fill(r, "a list of named gates", v, use)
		case !v.has("use") && !v.has("with"):
			use.Inline = r.inlineGate(inline, v)
		case named.fill(r, "a use of a gate", v, use):
			r.need(v, "a use of a gate", "use")
		}
		if use.Inline == nil && use.Named == nil && !use.Name.present() {
			return nil
		}
		return use
	}, func() *jsonschema.Schema {
		return anyOf(scalarSchema(), named.schema("use"), byData.schema("named"), inline.schema())
	}}
	return mapped(listOf(one), values)
}

func (r *reader) inlineGate(keys table[Gate], v *Value) *Gate {
	g, kind := r.gate(keys, v)
	if !g.Run.present() && !g.Check.present() && !g.Judge.present() {
		return nil
	}
	r.onlyOne(v, "a gate", "rubric", "prompt")
	r.idleWithout(v, []string{"judge"}, "rubric", "prompt")
	if g.Name == "" {
		g.Name = kind
	}
	return g
}

func values[T any](pointers []*T) []T {
	list := make([]T, len(pointers))
	for i, p := range pointers {
		list[i] = *p
	}
	return list
}
