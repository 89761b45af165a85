package definitions

import (
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// An Intake lists work items. It has exactly one of Run, Files and GitHub.
type Intake struct {
	File              *File
	Name, Description string // an inline one may have no name
	Params            Params

	Run        Text
	Env        []Entry
	Dir, Files *Value
	GitHub     *Request

	Key, Filter        Text
	Limit, MaxAttempts *Value
}

// Source returns the file that defines the intake.
func (in *Intake) Source() *File { return in.File }

// An IntakeUse is a stage's intake: a Name and its params, or an Inline one.
type IntakeUse struct {
	Name   Text
	With   []Entry
	Inline *Intake
}

// Intake is like Role.
func (c *Catalog) Intake(name string) (*Intake, error) { return find[*Intake](c, KindIntake, name) }

// intakeKeys lists the keys that intake files and inline intakes share.
func intakeKeys() table[Intake] {
	type I = Intake
	return table[I]{
		field("description", prose(), func(in *I) *string { return &in.Description }, "What the items are."),
		field("run", text(), func(in *I) *Text { return &in.Run }, "A bash script that prints the items, as a JSON array or JSON Lines."),
		field("env", environment(), func(in *I) *[]Entry { return &in.Env }, "Variables for the script."),
		field("dir", textTemplate(), func(in *I) **Value { return &in.Dir }, "The folder that the script runs in."),
		field("files", textTemplate(), func(in *I) **Value { return &in.Files }, "A glob. Each file that it matches is an item."),
		field("github", issueQuery(), func(in *I) **Request { return &in.GitHub }, "The issues that are the items."),
		field("key", text(), func(in *I) *Text { return &in.Key }, "An expression that tells items apart. By default item.id."),
		field("filter", text(), func(in *I) *Text { return &in.Filter }, "An expression. Only items for which it is true are listed."),
		field("limit", template("integer"), func(in *I) **Value { return &in.Limit }, "The most items to claim. By default all."),
		field("maxAttempts", template("integer"), func(in *I) **Value { return &in.MaxAttempts }, "How many runs may fail on an item before it is no longer listed. By default 3."),
	}
}

var intakeFileKeys = sync.OnceValue(func() table[Intake] {
	return slices.Concat(table[Intake]{nameKey[Intake]()}, intakeKeys(), table[Intake]{
		field("params", params(), func(in *Intake) *Params { return &in.Params }, "Its inputs, which a stage gives under with."),
	})
})

func (r *reader) intakeFile() Definition {
	head, _ := r.document()
	if head == nil {
		return nil
	}
	in := r.intake(intakeFileKeys(), head)
	in.Name = r.file.Name
	return in
}

func (r *reader) intake(keys table[Intake], v *Value) *Intake {
	in := &Intake{File: r.file}
	known := keys.fill(r, "an intake", v, in)
	if r.onlyOne(v, "an intake", "run", "files", "github") != "" {
		r.idleWithout(v, []string{"run"}, "env", "dir")
	} else if known {
		r.Errorf(v.Pos, `an intake needs "run", "files" or "github"`)
	}
	return in
}

func intakeUse() form[IntakeUse] {
	named := table[IntakeUse]{
		field("use", text(), func(u *IntakeUse) *Text { return &u.Name }, "The name of an intake."),
		field("with", entries(), func(u *IntakeUse) *[]Entry { return &u.With }, "That intake's params."),
	}
	inline := append(intakeKeys(),
		field("name", prose(), func(in *Intake) *string { return &in.Name }, "Keeps its claims apart from those of other intakes that read the same."))
	return form[IntakeUse]{func(r *reader, e Entry) (use IntakeUse) {
		switch v := e.Value; {
		case !v.IsMap:
			use.Name = r.text(e)
		case !v.has("use") && !v.has("with"):
			use.Inline = r.intake(inline, v)
		case named.fill(r, "a use of an intake", v, &use):
			r.need(v, "a use of an intake", "use")
		}
		return use
	}, func() *jsonschema.Schema { return anyOf(scalarSchema(), named.schema("use"), inline.schema()) }}
}
