package runs

import (
	"iter"
	"slices"

	"github.com/fleet/fleet/engine/plan"
)

// Steps returns the steps of a plan's workflow and of all that it calls, each with its stage.
func Steps(p *plan.Plan) iter.Seq2[*plan.Stage, *plan.Step] {
	return func(yield func(*plan.Stage, *plan.Step) bool) {
		for _, s := range everyStage(p) {
			for _, step := range s.Steps {
				if !yield(s, step) {
					return
				}
			}
		}
	}
}

// everyStage returns the stages of a plan's workflow and of all that it calls.
func everyStage(p *plan.Plan) []*plan.Stage {
	return stagesThrough(p, func(s *plan.Step) bool { return s.Callee != nil })
}

// stagesThrough is everyStage for only some of the calls.
func stagesThrough(p *plan.Plan, follows func(*plan.Step) bool) []*plan.Stage {
	all, seen := slices.Clone(p.Root.Stages), map[*plan.Workflow]bool{}
	for i := 0; i < len(all); i++ {
		if callee := all[i].Steps[0].Callee; follows(all[i].Steps[0]) && !seen[callee] {
			seen[callee], all = true, append(all, callee.Stages...)
		}
	}
	return all
}
