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
	Index                    int
	Route                    Route
	Target                   *Stage // of a loop or jump
	When, MaxPasses, MaxIdle *Template
	// Watched marks a loop that holds a writing agent.
	Watched bool
}

// Rules returns the stage's rules by their Index.
func (s *Stage) Rules() []*Rule { return slices.Concat(s.OnSuccess, s.OnFailure) }

// Arrivals returns the stages that have a loop or a jump to this one.
func (s *Stage) Arrivals() []*Stage { return s.arrivals }

// OnFailure reports whether the rule routes a failure.
func (r *Rule) OnFailure() bool { return r.Index >= len(r.Stage.OnSuccess) }

// makeRules gives a stage its rules, with no route yet, and returns them.
func (s *Stage) makeRules() []*Rule {
	for i, def := range slices.Concat(s.Def.OnSuccess, s.Def.OnFailure) {
		r := &Rule{Def: def, Stage: s, Index: i}
		if i < len(s.Def.OnSuccess) {
			s.OnSuccess = append(s.OnSuccess, r)
		} else {
			s.OnFailure = append(s.OnFailure, r)
		}
	}
	return s.Rules()
}

// route resolves every rule's target and adds the edges that loops imply. It
// returns the new order of the stages, and whether there is one.
func (c *compiler) route(w *Workflow, order []*Stage) (_ []*Stage, sound bool) {
	for _, s := range order {
		for _, r := range s.makeRules() {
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
		c.problems.Warnf(r.Def.MaxPasses.Pos, "maxPasses limits a loop, and %q does not lead back", to.Value)
	}
}

// circuits finds the edges that loops imply. A circuit is a looping stage, its
// head, with all that can run again before it settles: its loops, and the other
// loops on their way round. An outer circuit takes in an inner one whole, so no
// stage is walked twice.
type circuits struct {
	// These are by a stage's Index.
	outer    []*Stage   // the head of a circuit around it, or nil
	exits    [][]*Stage // of a head: what waits for a stage of its circuit, and is outside it
	held     [][]*Stage // the heads that it must wait for
	lastLoop []int      // the order of the last looping stage that it leads to
}

// addImpliedEdges makes each stage that a loop could make pending, and that
// does not lead to the looping stage, wait for it. Afterwards nothing outside
// a loop's Body has started when the loop is taken. It reports whether it added any.
func (w *Workflow) addImpliedEdges(order []*Stage) (added bool) {
	if len(w.loops) == 0 {
		return false
	}
	n := len(order)
	c := circuits{make([]*Stage, n), make([][]*Stage, n), make([][]*Stage, n), make([]int, n)}
	for _, r := range w.loops {
		c.lastLoop[r.Stage.Index] = r.Stage.order
	}
	for _, s := range slices.Backward(order) {
		c.exits[s.Index] = slices.Clip(s.Next)
		for _, next := range s.Next {
			c.lastLoop[s.Index] = max(c.lastLoop[s.Index], c.lastLoop[next.Index])
		}
	}
	for _, r := range w.loops {
		c.enclose(r.Stage, r.Target)
	}
	for _, s := range order {
		for _, before := range s.After {
			if head := c.head(before); head != before && head != c.head(s) {
				c.hold(s, head)
			}
		}
	}
	for _, s := range w.Stages {
		for _, head := range c.held[s.Index] {
			connect(head, s)
			added = true
		}
	}
	return added
}

// head returns the head of the outermost circuit so far that s is in, or else s.
func (c *circuits) head(s *Stage) *Stage {
	if c.outer[s.Index] == nil {
		return s
	}
	c.outer[s.Index] = c.head(c.outer[s.Index])
	return c.outer[s.Index]
}

// enclose grows the circuit of head by a loop to target. An exit is made to
// wait only for the last circuit that leaves it out, since the inner heads lead to that one.
func (c *circuits) enclose(head, target *Stage) {
	kept := map[*Stage]bool{}
	for stack := []*Stage{target}; len(stack) > 0; {
		inner := c.head(stack[len(stack)-1])
		stack = stack[:len(stack)-1]
		if inner == head {
			continue
		}
		if !inner.Precedes(head) { // each loops back over the other, and this edge closes the cycle
			c.hold(inner, head)
			continue
		}
		c.outer[inner.Index] = head
		for _, exit := range c.exits[inner.Index] {
			switch {
			case exit.leadsTo(head):
				c.hold(exit, inner)
				stack = append(stack, exit)
			case !kept[exit] && c.lastLoop[exit.Index] > head.order: // a later circuit may take it in
				kept[exit] = true
				c.exits[head.Index] = append(c.exits[head.Index], exit)
			}
		}
		c.exits[inner.Index] = nil
	}
}

func (c *circuits) hold(s, head *Stage) {
	if !head.Precedes(s) {
		c.held[s.Index] = append(c.held[s.Index], head)
	}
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
	if later.loopStart > first.order {
		return false
	}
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
		return step.Role != nil && step.Role.Profile.CanWrite || step.Shares() && step.Callee.Writes
	})
}
