package plan_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// fileOf makes a trusted file of the user's, named as in NAME.KIND.md.
func fileOf(name, text string) *definitions.File {
	parts := strings.Split(path.Base(name), ".")
	return &definitions.File{Kind: definitions.Kind(parts[1]), Name: parts[0], Tier: definitions.User, Path: name, Text: text, Trusted: true}
}

// catalogOf holds the bundled definitions and these.
func catalogOf(t testing.TB, files ...*definitions.File) *definitions.Catalog {
	names, err := fs.Glob(bundled.FS, "*/*.*.md")
	must(t, err)
	for _, name := range names {
		text, err := fs.ReadFile(bundled.FS, name)
		must(t, err)
		f := fileOf(name, string(text))
		f.Tier, files = definitions.Bundled, append(files, f)
	}
	return definitions.Frozen(files)
}

// parseFile returns a definition as far as it can be parsed.
func parseFile(f *definitions.File) (definitions.Definition, definitions.Problems) {
	def, err := definitions.Frozen([]*definitions.File{f}).Load(f.Path)
	problems, _ := errors.AsType[definitions.Problems](err)
	return def, problems
}

// compileFirst compiles the first of the files against all of them.
func compileFirst(t testing.TB, files ...*definitions.File) *plan.Plan {
	t.Helper()
	catalog := catalogOf(t, files...)
	def, err := catalog.Workflow(files[0].Name)
	must(t, err)
	p, err := plan.Compile(def, plan.Params{Catalog: catalog})
	must(t, err)
	return p
}

// stillTree is an Executor for runs whose every effect has a stub.
type stillTree struct{ engine.Executor }

func (stillTree) Snapshot(context.Context, engine.Space) (string, error) { return "tree", nil }
func (stillTree) Fact(_ context.Context, _ engine.Space, name string) (string, error) {
	return name, nil
}

// driveStubbed runs a plan, and the workflows that it calls, with stub for every effect.
func driveStubbed(ctx context.Context, p *plan.Plan, with map[string]any, stub func(*engine.Task) engine.Outcome) (machine.Status, error) {
	return engine.Drive(ctx, engine.Params{
		Machine: machine.New(p), With: with, Journal: &engine.Memory{}, Executor: stillTree{},
		Stub: func(t *engine.Task) (engine.Outcome, bool) {
			if t.Step.Kind == plan.Call {
				return engine.Outcome{}, false
			}
			return stub(t), true
		},
	})
}

func summarize(problems definitions.Problems) string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%s:%d:%d: %s", p.Pos.File.Name, p.Pos.Line, p.Pos.Column, p.Message))
	}
	return strings.Join(lines, "\n")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
