package plan

import (
	"slices"
	"sort"

	"github.com/fleet/fleet/definitions"
)

// DefaultMaxPasses is how many passes a loop allows unless it says otherwise.
const DefaultMaxPasses = 10

// A Route says where a rule leads.
type Route string

// The routes.
const (
	Continue Route = "continue"
	End      Route = "end"
	Fail     Route = "fail"
	Loop     Route = "loop"
	Jump     Route = "jump"
)

// A Rule is one entry of onSuccess or onFailure.
type Rule struct {
	Def   definitions.Rule
	Stage *Stage
	// Index counts through the stage's OnSuccess rules, then its OnFailure rules.
	Index           int
	Route           Route
	Target          *Stage // of a loop or jump
	When, MaxPasses *Template
	// Watched marks a loop that holds a writing agent.
	Watched bool
}

// Rules returns the stage's rules by their Index.
func (s *Stage) Rules() []*Rule { return slices.Concat(s.OnSuccess, s.OnFailure) }

// OnFailure reports whether the rule routes a failure.
func (r *Rule) OnFailure() bool { return r.Index >= len(r.Stage.OnSuccess) }

// route resolves every rule's target and adds the edges that loops imply. It
// returns the new order of the stages, and whether there is one.
func (c *compiler) route(w *Workflow, order []*Stage) (_ []*Stage, sound bool) {
	for _, s := range order {
		for i, def := range slices.Concat(s.Def.OnSuccess, s.Def.OnFailure) {
			r := &Rule{Def: def, Stage: s, Index: i}
			if i < len(s.Def.OnSuccess) {
				s.OnSuccess = append(s.OnSuccess, r)
			} else {
				s.OnFailure = append(s.OnFailure, r)
			}
			c.target(w, r)
		}
	}
	if !w.addImpliedEdges(order) {
		return order, true
	}
	order, cycle := w.sort()
	if cycle != nil {
		c.reportRivalLoops(w, cycle)
		return w.Stages, false
	}
	slices.SortStableFunc(w.loops, func(a, b *Rule) int { return a.Stage.order - b.Stage.order })
	return order, true
}

func (c *compiler) target(w *Workflow, r *Rule) {
	to := r.Def.To
	switch route := Route(to.Value); route {
	case Continue, End, Fail:
		r.Route = route
		if route == End && r.OnFailure() {
			c.problems.Errorf(to.Pos, "onFailure cannot be end, which would turn a failure into success; use continue or fail")
		}
	default:
		switch r.Target = c.stageNamed(w, to, string(Continue), string(End), string(Fail)); {
		case r.Target == nil:
			return
		case r.Target.leadsTo(r.Stage):
			r.Route = Loop
			w.loops = append(w.loops, r)
		case r.Stage.Precedes(r.Target):
			r.Route = Jump
		default:
			c.problems.Errorf(to.Pos, "%q neither comes before %q nor follows it, so there is no loop or jump to it; order them with after", to.Value, r.Stage.Name)
			return
		}
		r.Target.arrivals = append(r.Target.arrivals, r.Stage)
	}
	if r.Def.MaxPasses != nil && r.Route != Loop {
		c.problems.Errorf(r.Def.MaxPasses.Pos, "maxPasses limits a loop, and %q does not lead back", to.Value)
	}
}

// addImpliedEdges makes each stage that a loop could make pending, and that
// does not lead to the looping stage, wait for it. Afterwards nothing outside
// a loop's Body has started when the loop is taken. It reports whether it added any.
func (w *Workflow) addImpliedEdges(order []*Stage) bool {
	if len(w.loops) == 0 {
		return false
	}
	alone := bottlenecks(order)
	held := map[*Stage][]*Stage{} // the looping stages that each stage must wait for
	for _, r := range w.loops {
		if !alone[r.Stage.order] {
			for _, s := range r.sideBranches() {
				held[s] = append(held[s], r.Stage)
			}
		}
	}
	for _, s := range w.Stages {
		for _, looping := range held[s] {
			connect(looping, s)
		}
	}
	return len(held) > 0
}

// bottlenecks marks, by order, the stages that every other precedes or follows.
func bottlenecks(order []*Stage) []bool {
	alone := make([]bool, len(order))
	reach := 0 // the furthest that any earlier stage's nearest follower lies
	for i, s := range order {
		alone[i] = reach <= i
		nearest := len(order)
		for _, next := range s.Next {
			nearest = min(nearest, next.order)
		}
		reach = max(reach, nearest)
	}
	reach = len(order)
	for i, s := range slices.Backward(order) {
		alone[i] = alone[i] && reach >= i
		nearest := -1
		for _, before := range s.After {
			nearest = max(nearest, before.order)
		}
		reach = min(reach, nearest)
	}
	return alone
}

// sideBranches returns the first stage of each branch that leaves the loop, or
// another loop on its way round, and does not wait for the looping stage.
func (r *Rule) sideBranches() (branches []*Stage) {
	seen := map[*Stage]bool{r.Stage: true}
	for stack := []*Stage{r.Target}; len(stack) > 0; {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[s] {
			continue
		}
		seen[s] = true
		if s.Precedes(r.Stage) {
			stack = append(stack, s.Next...)
			for _, inner := range s.Rules() {
				if inner.Route == Loop {
					stack = append(stack, inner.Target)
				}
			}
		} else if !r.Stage.Precedes(s) {
			branches = append(branches, s)
		}
	}
	return branches
}

func (c *compiler) reportRivalLoops(w *Workflow, cycle []*Stage) {
	for _, r := range w.loops {
		if slices.Contains(cycle, r.Stage) {
			c.problems.Errorf(r.Def.To.Pos, "parallel stages loop back over each other, so that %s; put one after the other", describeCycle(cycle))
			return
		}
	}
}

// Body returns the stages on the way from a loop's target to its stage, both included.
func (r *Rule) Body() []*Stage {
	body := []*Stage{r.Stage}
	seen := map[*Stage]bool{r.Stage: true}
	for i := 0; i < len(body); i++ {
		for _, s := range body[i].After {
			if !seen[s] && r.Target.leadsTo(s) {
				seen[s] = true
				body = append(body, s)
			}
		}
	}
	return body
}

// InOneLoop reports whether some loop holds both first and a stage that follows it.
func (w *Workflow) InOneLoop(first, later *Stage) bool {
	from := sort.Search(len(w.loops), func(i int) bool { return w.loops[i].Stage.order >= later.order })
	return slices.ContainsFunc(w.loops[from:], func(r *Rule) bool {
		return r.Target.leadsTo(first) && later.leadsTo(r.Stage)
	})
}

// watchLoops marks the loops that hold a writing agent.
func (w *Workflow) watchLoops(order []*Stage) {
	writers := slices.DeleteFunc(slices.Clone(order), func(s *Stage) bool { return !s.writes() })
	w.Writes = len(writers) > 0
	for _, r := range w.loops {
		from := sort.Search(len(writers), func(i int) bool { return writers[i].order >= r.Target.order })
		for _, s := range writers[from:] {
			if s.order > r.Stage.order {
				break
			}
			if r.Target.leadsTo(s) && s.leadsTo(r.Stage) {
				r.Watched = true
				r.Target.Watchers = append(r.Target.Watchers, r)
				break
			}
		}
	}
}

func (s *Stage) writes() bool {
	return slices.ContainsFunc(s.Steps[:s.Work], func(step *Step) bool {
		return step.Role != nil && step.Role.Profile.CanWrite || step.Callee != nil && step.Callee.Writes
	})
}
