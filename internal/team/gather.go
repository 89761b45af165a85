package team

import (
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// A Parcel is a definition with all that the team needs in order to use it.
type Parcel struct {
	Kind definitions.Kind
	Name string
	// Files holds texts by their paths in the team's repository.
	Files map[string]string
	// Replaced lists the team's files that have the same names. They go, unless Files has their paths.
	Replaced []string
}

// Gather checks a definition, and collects it and what it depends on that is
// neither bundled nor the team's, with their prompt files and tests. Params says
// what a workflow is checked against. The error is the catalog's, or Problems.
func Gather(catalog *definitions.Catalog, kind definitions.Kind, name string, params func(*definitions.Workflow) plan.Params) (*Parcel, error) {
	g := &gatherer{catalog: catalog}
	root, err := g.find(kind, name)
	if err != nil {
		return nil, err
	}
	parcel := &Parcel{Kind: kind, Name: name, Files: map[string]string{}}
	var problems definitions.Problems
	for i := 0; i < len(g.found); i++ { // checking one finds more
		def := g.found[i]
		if !def.Source().Trusted {
			return nil, &definitions.UntrustedError{File: def.Source(), Cure: catalog.Cure(def.Source())}
		}
		problems = slices.Concat(problems, g.check(def, root, params), parcel.add(catalog, def))
	}
	if g.untrusted != nil {
		return nil, g.untrusted
	}
	return parcel, problems.Err()
}

// A gatherer is a plan.Catalog that notes what it is asked for.
type gatherer struct {
	catalog   *definitions.Catalog
	found     []definitions.Definition // that the team does not have
	untrusted error
}

func (g *gatherer) check(def, root definitions.Definition, params func(*definitions.Workflow) plan.Params) definitions.Problems {
	w, isWorkflow := def.(*definitions.Workflow)
	if !isWorkflow {
		return plan.Check(def, plan.Params{Catalog: g})
	}
	p := params(w)
	crew := p.Crew
	if own, ok := root.(*definitions.Crew); ok {
		crew = own
	}
	// A crew goes with a workflow only if the workflow needs it.
	if p.Crew = nil; crew != nil && plan.Check(w, p).Err() != nil {
		p.Crew, _ = note(g, crew, nil)
	}
	p.Catalog = g
	return plan.Check(w, p)
}

func (g *gatherer) find(kind definitions.Kind, name string) (definitions.Definition, error) {
	switch kind {
	case definitions.KindWorkflow:
		return g.Workflow(name)
	case definitions.KindRole:
		return g.Role(name)
	case definitions.KindSkill:
		return g.Skill(name)
	case definitions.KindGate:
		return g.Gate(name)
	case definitions.KindIntake:
		return g.Intake(name)
	}
	crew, err := g.catalog.Crew(name)
	return note(g, crew, err)
}

func (g *gatherer) Workflow(name string) (*definitions.Workflow, error) {
	w, err := g.catalog.Workflow(name)
	return note(g, w, err)
}

func (g *gatherer) Role(name string) (*definitions.Role, error) {
	role, err := g.catalog.Role(name)
	return note(g, role, err)
}

func (g *gatherer) Skill(name string) (*definitions.Skill, error) {
	skill, err := g.catalog.Skill(name)
	return note(g, skill, err)
}

func (g *gatherer) Gate(name string) (*definitions.Gate, error) {
	gate, err := g.catalog.Gate(name)
	return note(g, gate, err)
}

func (g *gatherer) Intake(name string) (*definitions.Intake, error) {
	intake, err := g.catalog.Intake(name)
	return note(g, intake, err)
}

func note[D definitions.Definition](g *gatherer, def D, err error) (D, error) {
	if untrusted, ok := errors.AsType[*definitions.UntrustedError](err); ok {
		g.untrusted = untrusted
	}
	if err != nil {
		return def, err
	}
	if tier := def.Source().Tier; tier != definitions.Bundled && tier != definitions.TeamMain && !slices.Contains(g.found, definitions.Definition(def)) {
		g.found = append(g.found, def)
	}
	return def, nil
}

// add puts in a definition's files, and returns the faults of its tests.
func (p *Parcel) add(catalog *definitions.Catalog, def definitions.Definition) (problems definitions.Problems) {
	file := def.Source()
	put := func(place string, f *definitions.File) {
		if text, taken := p.Files[place]; taken && text != f.Text {
			problems.Errorf(definitions.Pos{File: f, Line: 1, Column: 1}, "another file would also be published as %s; rename one of them", place)
		}
		p.Files[place] = f.Text
	}
	put(file.Place(), file)
	for _, l := range catalog.List(file.Kind) {
		if theirs := l.File; theirs.Tier == definitions.TeamMain && theirs.Name == file.Name {
			p.Replaced = append(p.Replaced, theirs.Place())
		} else if theirs.Tier == definitions.TeamMain && theirs.Place() == file.Place() {
			problems.Errorf(definitions.Pos{File: file, Line: 1, Column: 1}, "the team keeps %q in %s; rename this file", theirs.Name, file.Place())
		}
	}
	w, isWorkflow := def.(*definitions.Workflow)
	if !isWorkflow {
		return problems
	}
	home := path.Dir(file.Place())
	for _, prompt := range w.Prompts {
		put(path.Join(home, filepath.Base(filepath.Dir(prompt.Path)), filepath.Base(prompt.Path)), prompt)
	}
	for _, test := range catalog.Tests() {
		if its, _ := catalog.WorkflowOf(test); its != nil && its.File.Path == file.Path && test.File.Tier == file.Tier {
			put(path.Join(home, filepath.Base(test.File.Path)), test.File)
			problems = append(problems, test.Problems...)
		}
	}
	return problems
}
