package plan

import "slices"

// A survey notes what lets most questions about a stage be answered "no"
// without a search, so that a workflow full of races is refused in linear time.
type survey struct {
	mirror    int  // its place in the order that takes branches the other way round
	loopStart int  // the earliest order that it, or a later stage, loops back to
	jumped    bool // a jump may pass over it
}

// surveyStages needs every edge and rule in place, and the stages in their order.
func surveyStages(order []*Stage) {
	waiting := make([]int, len(order))
	var ready []*Stage
	furthest, earliest := 0, len(order)
	for _, s := range order {
		if waiting[s.Index] = len(s.After); len(s.After) == 0 {
			ready = append(ready, s)
		}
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
	for place := 0; len(ready) > 0; place++ {
		s := ready[len(ready)-1]
		s.mirror, ready = place, ready[:len(ready)-1]
		for _, next := range s.Next {
			if waiting[next.Index]--; waiting[next.Index] == 0 {
				ready = append(ready, next)
			}
		}
	}
}

func (s *Stage) runsBefore(later *Stage) bool { return s.mirror < later.mirror && s.Precedes(later) }

func (w *Workflow) loopHolds(first, later *Stage) bool {
	return later.loopStart <= first.order && w.InOneLoop(first, later)
}
