package plan

import (
	"errors"
	"slices"

	"github.com/fleet/fleet/engine/expression"
)

// A Prospect is an agent that a run may come to.
type Prospect struct {
	Stage *Stage
	Role  *Role
	// Choice holds its provider and fallback. Budget is the tightest of the run's and the calls' that it is under.
	Choice Inputs
	Budget Budget
}

// Prospects returns what is known of a run's agents before it starts. It leaves out those
// that the params rule out, and those whose provider only the run will decide.
func (p *Plan) Prospects(params map[string]any, budget Budget) (all []Prospect) {
	type call struct {
		*Workflow
		Budget
	}
	seen := map[call]bool{}
	var walk func(w *Workflow, scope Scope, budget Budget)
	walk = func(w *Workflow, scope Scope, budget Budget) {
		for _, s := range w.Stages {
			for _, step := range s.Steps {
				if step.Role == nil && step.Callee == nil {
					continue
				} else if holds, err := s.When.Eval(scope); err == nil && holds == false {
					break
				}
				if step.Callee == nil {
					if choice, known := step.choice(scope); known {
						all = append(all, Prospect{s, step.Role, choice, budget})
					}
					continue
				}
				own, _ := step.Callee.BudgetIn(nothingKnown) // one that its params decide is met when it is called
				if c := (call{step.Callee, budget.Within(budget.Heeded(own))}); !seen[c] {
					seen[c] = true
					walk(c.Workflow, nothingKnown, c.Budget)
				}
			}
		}
	}
	walk(p.Root, onlyParams(params), budget)
	return all
}

// KnownChoice returns an agent's provider and fallback, if they do not depend on the run.
func (s *Step) KnownChoice() (in Inputs, known bool) { return s.choice(nothingKnown) }

func (s *Step) choice(scope Scope) (in Inputs, known bool) {
	fields := map[string]any{}
	for _, f := range s.Inputs.Fields() {
		if f.Key == inProvider || f.Key == inFallback {
			data, err := f.Value.Eval(scope)
			if fields[f.Key] = data; err != nil {
				return in, false
			}
		}
	}
	return InputsOf(fields), true
}

var errNotYet = errors.New("it is not known until the run gets there")

func nothingKnown([]expression.Read) (map[string]any, error) { return nil, errNotYet }

// onlyParams is ParamScope for an expression that may read more, which it fails.
func onlyParams(params map[string]any) Scope {
	return func(reads []expression.Read) (map[string]any, error) {
		if !readsOnlyParams(reads) {
			return nil, errNotYet
		}
		return ParamScope(params)(reads)
	}
}

func readsOnlyParams(reads []expression.Read) bool {
	return !slices.ContainsFunc(reads, func(read expression.Read) bool { return read.Path[0] != "params" })
}
