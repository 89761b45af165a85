package cli

import (
	"os"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/rehearse"
	"github.com/fleet/fleet/internal/runs"
)

type testCmd struct {
	Paths           []string `arg:"" optional:"" name:"path" help:"Test files, workflow files, folders or workflows' names. By default, the project's and your own."`
	RequireCoverage bool     `help:"Fail if a stage or a route is in no passing case."`
	FromRun         string   `placeholder:"RUN" help:"Add a case that goes as this run did to its workflow's test."`
	Print           bool     `help:"With --from-run, print the case and write no file."`
}

func (c *testCmd) Run(a *app) error {
	switch {
	case c.FromRun != "" && (len(c.Paths) > 0 || c.RequireCoverage):
		return usagef("--from-run writes a case and runs no tests, so it takes no paths and no --require-coverage")
	case c.FromRun != "":
		return c.fromRun(a)
	case c.Print:
		return usagef("--print goes with --from-run")
	}
	suites, err := c.find(a)
	if err != nil {
		return err
	}
	all, covered := testsJSON{}, true
	for _, suite := range suites {
		results, coverage, err := suite.Run(a.ctx)
		if err != nil {
			return err
		}
		all.add(suite.Workflow, results, coverage)
		covered = covered && coverage.Complete()
	}
	all.OK = all.Failed == 0 && (covered || !c.RequireCoverage)
	if a.wantsJSON() {
		err = a.printJSON(all)
	} else {
		all.print(a)
	}
	if err == nil && !all.OK {
		return exitFailed
	}
	return err
}

func (c *testCmd) find(a *app) ([]*rehearse.Suite, error) {
	finder := &rehearse.Finder{Catalog: a.host.CatalogForReview()}
	params, err := a.planParamsFor(finder.Catalog)
	if err != nil {
		return nil, err
	}
	if len(c.Paths) == 0 {
		finder.AddOwn()
	}
	for _, path := range c.Paths {
		if err := addTests(a, finder, path); err != nil {
			return nil, err
		}
	}
	suites, problems := finder.Suites(params)
	if problems.Err() != nil {
		return nil, a.refuseTests(distinct(a.host.Dir, problems))
	}
	if !slices.ContainsFunc(suites, func(s *rehearse.Suite) bool { return len(s.Tests) > 0 }) {
		return nil, usagef("there are no tests here; a test is NAME.test.yaml beside its workflow, and `fleet new workflow NAME` writes both")
	}
	return suites, nil
}

// refuseTests reports faults in tests or their workflows. With --json they are listed as check lists them.
func (a *app) refuseTests(problems definitions.Problems) error {
	if a.wantsJSON() {
		return a.printProblems(0, problems)
	}
	return problems
}

func addTests(a *app, finder *rehearse.Finder, path string) error {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if definitions.IsYAML(path) {
		t, err := finder.Catalog.LoadTest(path)
		if err == nil {
			finder.AddTest(t)
		}
		return runs.Usage(err)
	}
	// A bare word is a workflow's name before it is a folder's.
	var w *definitions.Workflow
	if !isFolder || !runs.IsPath(path) {
		w, err = a.host.Workflow(finder.Catalog, path)
	}
	switch {
	case w == nil && isFolder:
		return runs.Usage(finder.AddFolder(path))
	case err == nil && !finder.AddWorkflow(w):
		return usagef("%s has no test; write one beside %s, or make one from a run with --from-run", w.Name, w.File.Path)
	}
	return err
}
