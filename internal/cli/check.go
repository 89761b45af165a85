package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

type checkCmd struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Files, folders or workflows' names. By default, every definition that is not bundled."`
}

// A loader gives a definition, as far as it could be parsed, and any error.
type loader func() (definitions.Definition, error)

type problemJSON struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

func (c *checkCmd) Run(a *app) error {
	// Parsing makes much garbage. These pages are never touched, and only make a small heap be collected less often.
	defer runtime.KeepAlive(make([]byte, 48<<20))
	catalog := a.host.CatalogForReview()
	params, err := a.planParamsFor(catalog)
	if err != nil {
		return err
	}
	loaders, err := c.loaders(a, catalog)
	if err != nil {
		return err
	}
	found := make([]definitions.Problems, len(loaders))
	var group errgroup.Group
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < len(loaders) && err == nil; i = int(next.Add(1)) - 1 {
				found[i], err = loaders[i].check(params)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if len(c.Paths) == 0 {
		found = append(found, catalog.Strays())
	}
	return a.printProblems(len(loaders), distinct(a.host.Dir, slices.Concat(found...)))
}

func (load loader) check(params func(*definitions.Workflow) plan.Params) (definitions.Problems, error) {
	def, err := load()
	parsed, ok := errors.AsType[definitions.Problems](err)
	if err != nil && !ok {
		return nil, runs.Usage(err)
	}
	w, _ := def.(*definitions.Workflow)
	p := params(w)
	p.Parsed = parsed
	return slices.Concat(parsed, plan.Check(def, p)), nil
}

// distinct drops the repeats that come of reading a file both by its path and by its name.
func distinct(dir string, problems definitions.Problems) definitions.Problems {
	files := map[string]*definitions.File{}
	for i, p := range problems {
		path := p.Pos.File.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		files[path] = cmp.Or(files[path], p.Pos.File)
		problems[i].Pos.File = files[path]
	}
	return problems.Sorted()
}

func (c *checkCmd) loaders(a *app, catalog *definitions.Catalog) (loaders []loader, err error) {
	if len(c.Paths) == 0 {
		return everyOwnDefinition(catalog), nil
	}
	for _, path := range c.Paths {
		if definitions.IsYAML(path) {
			return nil, usagef("%s is a test; check it with fleet test", path)
		}
		files := []string{path}
		if info, err := os.Stat(path); err != nil && !runs.IsPath(path) {
			loaders = append(loaders, func() (definitions.Definition, error) {
				w, err := a.host.Workflow(catalog, path)
				if w == nil {
					return nil, err
				}
				return w, err
			})
			continue
		} else if err == nil && info.IsDir() {
			if files, err = definitions.Files(path); err != nil {
				return nil, runs.Usage(err)
			} else if len(files) == 0 {
				return nil, usagef("there are no definitions in %s", path)
			}
		}
		for _, file := range files {
			loaders = append(loaders, func() (definitions.Definition, error) { return catalog.Load(file) })
		}
	}
	return loaders, nil
}

func everyOwnDefinition(catalog *definitions.Catalog) (loaders []loader) {
	for _, kind := range definitions.Kinds {
		for _, l := range catalog.List(kind) {
			if l.File.Tier != definitions.Bundled {
				loaders = append(loaders, func() (definitions.Definition, error) { return l.Definition, l.Problems })
			}
		}
	}
	return loaders
}

func (a *app) printProblems(checked int, problems definitions.Problems) error {
	list, warnings := make([]problemJSON, len(problems)), 0
	for i, p := range problems {
		list[i] = problemJSON{p.Pos.File.Path, p.Pos.Line, p.Pos.Column, "error", p.Message}
		if p.Warning {
			list[i].Severity = "warning"
			warnings++
		}
	}
	if a.wantsJSON() {
		if err := a.printJSON(list); err != nil {
			return err
		}
	} else {
		if len(problems) > 0 {
			a.notef("%v", problems)
		}
		a.printf("checked %s: %s, %s", progress.Count(checked, "definition"), progress.Count(len(problems)-warnings, "error"), progress.Count(warnings, "warning"))
	}
	if problems.Err() != nil {
		return exitUsage
	}
	return nil
}
