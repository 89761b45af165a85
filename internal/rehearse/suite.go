package rehearse

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// A Suite is a workflow with its tests, of which it may have none.
type Suite struct {
	Workflow *definitions.Workflow
	Tests    []*definitions.Test

	plan *plan.Plan
}

// Run runs every case of a suite that a Finder has found no problems with.
func (s *Suite) Run(ctx context.Context) (results []*Result, _ Coverage, _ error) {
	for _, t := range s.Tests {
		for _, c := range t.Cases {
			r, err := Run(ctx, s.plan, c)
			if err != nil {
				return nil, Coverage{}, fmt.Errorf("%s: %s: %w", t.File.Path, c.Name.Value, err)
			}
			results = append(results, r)
		}
	}
	return results, coverageOf(s.plan.Root, results), nil
}

// A Finder gathers tests by their workflows. A file that is added twice counts once.
type Finder struct {
	Catalog *definitions.Catalog

	suites   []*Suite
	byFile   map[string]*Suite
	seen     map[string]bool
	problems definitions.Problems
}

// AddOwn adds the project's and the user's tests and workflows.
func (f *Finder) AddOwn() {
	for _, l := range f.Catalog.List(definitions.KindWorkflow) {
		if l.File.Tier != definitions.Bundled {
			w, _ := l.Definition.(*definitions.Workflow)
			f.suiteOf(w, l.Problems.Err(), top(l.File))
		}
	}
	for _, t := range f.Catalog.Tests() {
		if t.File.Tier != definitions.Bundled {
			f.AddTest(t)
		}
	}
}

// AddFolder adds the tests and workflows in and under a folder.
func (f *Finder) AddFolder(dir string) error {
	files, err := definitions.Files(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if strings.HasSuffix(file, ".workflow.md") {
			def, err := f.Catalog.Load(file)
			w, _ := def.(*definitions.Workflow)
			f.suiteOf(w, err, top(&definitions.File{Path: file}))
		}
	}
	tests, err := f.Catalog.TestsUnder(dir)
	for _, t := range tests {
		f.AddTest(t)
	}
	return err
}

// AddWorkflow adds a workflow with its tests, and reports whether it has any.
func (f *Finder) AddWorkflow(w *definitions.Workflow) (tested bool) {
	candidates := f.Catalog.Tests()
	if w.File.Tier == definitions.Direct {
		candidates = f.Catalog.TestsIn(filepath.Dir(w.File.Path))
	}
	for _, t := range candidates {
		if name := t.Workflow.Value; name == w.Name || strings.HasPrefix(filepath.Base(w.File.Path), name+".") {
			if its, _ := f.Catalog.WorkflowOf(t); its != nil && its.File.Path == w.File.Path {
				f.AddTest(t)
				tested = true
			}
		}
	}
	return tested
}

// AddTest adds a test to its workflow's suite.
func (f *Finder) AddTest(t *definitions.Test) {
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	if f.seen[identity(t.File)] {
		return
	}
	f.seen[identity(t.File)] = true
	if f.problems = append(f.problems, t.Problems...); len(t.Cases) == 0 {
		return
	}
	w, err := f.Catalog.WorkflowOf(t)
	if s := f.suiteOf(w, err, t.Workflow.Pos); s != nil {
		s.Tests = append(s.Tests, t)
	}
}

// suiteOf returns the suite of a workflow that was looked up from pos, or notes why there is none.
func (f *Finder) suiteOf(w *definitions.Workflow, lookup error, pos definitions.Pos) *Suite {
	if lookup != nil {
		f.note(lookup, pos)
		return nil
	}
	if f.byFile == nil {
		f.byFile = map[string]*Suite{}
	}
	id := identity(w.File)
	if f.byFile[id] == nil {
		f.byFile[id] = &Suite{Workflow: w}
		f.suites = append(f.suites, f.byFile[id])
	}
	return f.byFile[id]
}

func (f *Finder) note(err error, pos definitions.Pos) {
	if problems, ok := errors.AsType[definitions.Problems](err); ok {
		f.problems = append(f.problems, problems...)
	} else {
		f.problems.Errorf(pos, "%v", err)
	}
}

// Suites compiles and checks all that was added. They may be run only if no problem is an error.
func (f *Finder) Suites(params func(*definitions.Workflow) plan.Params) ([]*Suite, definitions.Problems) {
	for _, s := range f.suites {
		var err error
		if s.plan, err = plan.Compile(s.Workflow, params(s.Workflow)); err != nil {
			f.note(err, top(s.Workflow.File))
			continue
		}
		f.problems = append(f.problems, s.plan.Refusals...)
		for _, t := range s.Tests {
			f.problems = append(f.problems, Check(t, s.plan.Root)...)
		}
	}
	return f.suites, f.problems
}

func identity(f *definitions.File) string {
	if abs, err := filepath.Abs(f.Path); err == nil {
		return abs
	}
	return f.Path
}

func top(f *definitions.File) definitions.Pos { return definitions.Pos{File: f, Line: 1, Column: 1} }
