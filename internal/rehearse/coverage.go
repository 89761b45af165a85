package rehearse

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// Coverage says how much of a workflow its passing cases reach. The workflows
// that it calls are left to their own tests.
type Coverage struct {
	Stages Tally `json:"stages"`
	// Routes are the rules of onSuccess and onFailure, and each way that a loop can give up.
	Routes Tally `json:"routes"`
}

// A Tally counts things, and lists those that no case covers.
type Tally struct {
	Total     int   `json:"total"`
	Uncovered []Gap `json:"uncovered"`
}

// A Gap is a stage that never ran, or a route that was never taken.
type Gap struct {
	Stage string `json:"stage"`
	Route string `json:"route,omitempty"`
	Line  int    `json:"line"` // in the workflow's file
}

// Complete reports whether everything is covered.
func (c Coverage) Complete() bool { return len(c.Stages.Uncovered)+len(c.Routes.Uncovered) == 0 }

func (t *Tally) count(covered bool, s *plan.Stage, route string, pos definitions.Pos) {
	if t.Total++; !covered {
		t.Uncovered = append(t.Uncovered, Gap{s.Name, route, pos.Line})
	}
}

// An exit is a stage's list of rules for one outcome.
type exit struct {
	stage  *plan.Stage
	failed bool
}

func (e exit) rules() (key string, rules []*plan.Rule) {
	if e.failed {
		return "onFailure", e.stage.OnFailure
	}
	return "onSuccess", e.stage.OnSuccess
}

func coverageOf(w *plan.Workflow, results []*Result) Coverage {
	ran, taken, spent := map[*plan.Stage]bool{}, map[*plan.Rule]bool{}, map[exit]bool{}
	for _, r := range results {
		for _, c := range r.Path {
			if len(r.Failures) == 0 && c.Result != nil {
				ran[c.Stage], taken[c.Rule] = true, true
				if gaveUp(c) {
					spent[exit{c.Stage, !c.Result.OK()}] = true
				}
			}
		}
	}
	coverage := Coverage{Tally{Uncovered: []Gap{}}, Tally{Uncovered: []Gap{}}}
	for _, s := range w.Stages {
		coverage.Stages.count(ran[s], s, "", s.Def.Name.Pos)
		for _, e := range []exit{{s, false}, {s, true}} {
			key, rules := e.rules()
			for _, r := range rules {
				coverage.Routes.count(taken[r], s, key+" "+describeRule(r), r.Def.To.Pos)
			}
			if loop := slices.IndexFunc(rules, isLoop); loop >= 0 && !slices.ContainsFunc(rules, alwaysMatches) {
				coverage.Routes.count(spent[e], s, key+" gives up its loop", rules[loop].Def.To.Pos)
			}
		}
	}
	return coverage
}

// gaveUp tells a stage whose own loop is spent from one that passes on such a failure.
func gaveUp(c machine.Change) bool {
	reason := c.Failure.Reason
	return (reason == machine.ReasonExhausted || reason == machine.ReasonNoProgress) && c.Failure != c.Result.Failure
}

func isLoop(r *plan.Rule) bool        { return r.Route == plan.Loop }
func alwaysMatches(r *plan.Rule) bool { return r.When == nil && !isLoop(r) }

func describeRule(r *plan.Rule) string {
	if r.When == nil {
		return "to " + r.Def.To.Value
	}
	return fmt.Sprintf("to %s when %s", r.Def.To.Value, r.Def.When.Value)
}
