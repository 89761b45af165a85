package plan

import "slices"

// A survey notes which loops and jumps may pass over a stage, so that most
// questions about them are answered "no" without a search.
type survey struct {
	loopStart int  // the earliest order that it, or a later stage, loops back to
	jumped    bool // a jump may pass over it
}

// surveyStages needs every edge and rule in place, and the stages in their order.
func surveyStages(order []*Stage) {
	furthest, earliest := 0, len(order)
	for _, s := range order {
		s.jumped = s.order < furthest
		for _, r := range s.Rules() {
			if r.Route == Jump {
				furthest = max(furthest, r.Target.order)
			}
		}
	}
	for _, s := range slices.Backward(order) {
		for _, r := range s.Rules() {
			if r.Route == Loop {
				earliest = min(earliest, r.Target.order)
			}
		}
		s.loopStart = earliest
	}
}
