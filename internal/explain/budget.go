package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/plan"
)

// A Budget is what a run or a call may spend before it waits. A zero field sets no limit.
type Budget struct {
	USD          float64 `json:"usd,omitempty"`
	Tokens       int     `json:"tokens,omitempty"`
	Milliseconds int64   `json:"milliseconds,omitempty"`
	// Partial says that the workflow's own rests on a param whose value is not known.
	Partial bool `json:"partial,omitempty"`
}

// budgetsOf returns a run's budget, or nil if it has none, and the different ones that its calls of each workflow have.
func (q Request) budgetsOf(root *plan.Workflow) (whole *Budget, calls map[*plan.Workflow][]Budget) {
	given := bind(root.Def.Params, q.Params, nil)
	run, shown := budgetOf(root, given, q.Budget)
	if shown != (Budget{}) {
		whole = &shown
	}
	calls, seen := map[*plan.Workflow][]Budget{}, map[string]bool{}
	var walk func(*plan.Workflow, params)
	walk = func(w *plan.Workflow, in params) {
		for _, s := range w.Stages {
			callee := s.Steps[0].Callee
			if callee == nil {
				continue
			}
			with := in.arguments(s.Steps[0])
			if _, b := budgetOf(callee, with, run.Heeded); !slices.Contains(calls[callee], b) {
				calls[callee] = append(calls[callee], b)
			}
			if id := callee.Def.File.Path + with.String(); !seen[id] {
				seen[id] = true
				walk(callee, with)
			}
		}
	}
	walk(root, given)
	maps.DeleteFunc(calls, func(_ *plan.Workflow, list []Budget) bool { return slices.Equal(list, []Budget{{}}) })
	return whole, calls
}

// budgetOf returns what is left of a workflow's own budget once settle has laid the settings over it.
func budgetOf(w *plan.Workflow, known params, settle func(own plan.Budget) plan.Budget) (plan.Budget, Budget) {
	own, err := w.BudgetIn(known.scope)
	if err != nil {
		own, _ = w.BudgetFor(known) // some of its limits may be known
	}
	limits := settle(own)
	return limits, Budget{limits.USD, limits.Tokens, limits.Time.Milliseconds(), err != nil}
}

func (x *Explanation) budgetLines() (lines []string) {
	if b := x.Budget; b != nil {
		lines = b.lines("and any limit that rests on a param not given")
	}
	for _, callee := range x.Calls {
		which := "each"
		if len(callee.Budgets) > 1 {
			which = "a"
		}
		for _, b := range callee.Budgets {
			limits := strings.Join(b.lines("any limit that only the run can tell"), ", ")
			lines = append(lines, fmt.Sprintf("for %s call of %s: %s", which, callee.Name, cmp.Or(limits, "no limit of its own")))
		}
	}
	return lines
}

func (b *Budget) lines(partial string) (lines []string) {
	if b.USD > 0 {
		lines = append(lines, fmt.Sprint("$", b.USD))
	}
	if b.Tokens > 0 {
		lines = append(lines, fmt.Sprint(b.Tokens, " tokens"))
	}
	if b.Milliseconds > 0 {
		lines = append(lines, fmt.Sprint(time.Duration(b.Milliseconds)*time.Millisecond, " of work"))
	}
	if b.Partial {
		lines = append(lines, partial)
	}
	return lines
}
