package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/rehearse"
)

type testsJSON struct {
	OK        bool        `json:"ok"`
	Passed    int         `json:"passed"`
	Failed    int         `json:"failed"`
	Workflows []suiteJSON `json:"workflows"`
}

type suiteJSON struct {
	Workflow string            `json:"workflow"`
	Path     string            `json:"path"`
	Cases    []caseJSON        `json:"cases"`
	Coverage rehearse.Coverage `json:"coverage"`
}

type caseJSON struct {
	Name     string        `json:"name"`
	Path     string        `json:"path"`
	Line     int           `json:"line"`
	OK       bool          `json:"ok"`
	Failures []problemJSON `json:"failures"`
	Steps    []string      `json:"steps"`
}

func (all *testsJSON) add(w *definitions.Workflow, results []*rehearse.Result, coverage rehearse.Coverage) {
	suite := suiteJSON{w.Name, w.File.Path, []caseJSON{}, coverage}
	for _, r := range results {
		at := r.Case.Name.Pos
		c := caseJSON{r.Case.Name.Value, at.File.Path, at.Line, len(r.Failures) == 0, []problemJSON{}, r.Steps()}
		for _, f := range r.Failures {
			c.Failures = append(c.Failures, problemJSON{f.Pos.File.Path, f.Pos.Line, f.Pos.Column, "error", f.Message})
		}
		if suite.Cases = append(suite.Cases, c); c.OK {
			all.Passed++
		} else {
			all.Failed++
		}
	}
	all.Workflows = append(all.Workflows, suite)
}

func (all *testsJSON) print(a *app) {
	for _, suite := range all.Workflows {
		a.printf("%s (%s)", suite.Workflow, suite.Path)
		for _, c := range suite.Cases {
			c.print(a)
		}
		if len(suite.Cases) == 0 {
			a.printf("  no tests")
		}
		if len(suite.Cases) == 0 || slices.ContainsFunc(suite.Cases, func(c caseJSON) bool { return !c.OK }) {
			continue
		}
		stages, routes := suite.Coverage.Stages, suite.Coverage.Routes
		a.printf("  covered %d of %s and %d of %s", stages.Total-len(stages.Uncovered), progress.Count(stages.Total, "stage"),
			routes.Total-len(routes.Uncovered), progress.Count(routes.Total, "route"))
		for _, gap := range stages.Uncovered {
			a.printf("    not covered: stage %s (line %d)", gap.Stage, gap.Line)
		}
		for _, gap := range routes.Uncovered {
			a.printf("    not covered: %s %s (line %d)", gap.Stage, gap.Route, gap.Line)
		}
	}
	summary := fmt.Sprintf("%d passed, %d failed", all.Passed, all.Failed)
	if !all.OK && all.Failed == 0 {
		summary += ", but not everything is covered"
	}
	a.printf("%s", summary)
}

func (c caseJSON) print(a *app) {
	const indent, ends = "        ", 25
	if c.OK {
		a.printf("  ok    %s", c.Name)
		return
	}
	a.printf("  FAIL  %s", c.Name)
	for _, f := range c.Failures {
		a.printf("%s%s:%d:%d: %s", indent, f.Path, f.Line, f.Column, strings.ReplaceAll(f.Message, "\n", "\n"+indent))
	}
	steps := c.Steps
	if left := len(steps) - 2*ends; left > 1 {
		steps = slices.Concat(steps[:ends], []string{fmt.Sprintf("(%d more)", left)}, steps[ends+left:])
	}
	if len(steps) > 0 {
		a.printf("%spath: %s", indent, strings.Join(steps, " → "))
	}
}
