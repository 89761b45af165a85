package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/suggest"
)

// A position places a stage in its graph, so that most questions of order
// take constant time.
type position struct {
	order  int // in a depth-first topological order
	size   int // of its subtree in that search: the next size-1 stages all follow it
	mirror int // in the order that takes branches the other way round; what follows it is later in both
}

// link adds the declared edges. It returns the stages in an order that
// respects them, and whether there is one.
func (c *compiler) link(w *Workflow) (order []*Stage, sound bool) {
	sound = true
	for i, s := range w.Stages {
		if !s.Def.HasAfter && i > 0 {
			connect(w.Stages[i-1], s)
		}
		for _, name := range s.Def.After {
			if before := c.stageNamed(w, name); before != nil {
				connect(before, s)
			} else {
				sound = false
			}
		}
		if len(s.After) > 0 {
			s.From = s.After[0]
		}
	}
	order, cycle := w.sort()
	if cycle != nil {
		first := slices.MinFunc(cycle, func(a, b *Stage) int { return a.Index - b.Index })
		c.problems.Errorf(first.Def.After[0].Pos, "after makes a cycle: %s; to go round again, use onSuccess or onFailure", describeCycle(cycle))
		return w.Stages, false
	}
	return order, sound
}

func (c *compiler) stageNamed(w *Workflow, name definitions.Text, others ...string) *Stage {
	s := w.Stage(name.Value)
	if s == nil {
		c.problems.Errorf(name.Pos, "there is no stage %q%s", name.Value, c.stageHint(w, name.Value, others...))
	}
	return s
}

// stageHint suggests a stage's name. Each hint looks at every stage, so only
// the first problems of a workflow get one.
func (c *compiler) stageHint(w *Workflow, name string, others ...string) string {
	if len(c.problems) > 50 {
		return ""
	}
	return suggest.Hint(name, slices.AppendSeq(others, maps.Keys(w.byKey)))
}

// connect makes s wait for before. The edges of one stage are added together,
// so a repeated one is the last that before has.
func connect(before, s *Stage) {
	if n := len(before.Next); n == 0 || before.Next[n-1] != s {
		before.Next = append(before.Next, s)
		s.After = append(s.After, before)
	}
}

// sort orders the stages and sets their positions, or else returns a cycle.
func (w *Workflow) sort() (order, cycle []*Stage) {
	waiting := make([]int, len(w.Stages))
	parent := make([]*Stage, len(w.Stages))
	var ready []*Stage
	for _, s := range slices.Backward(w.Stages) {
		if waiting[s.Index] = len(s.After); len(s.After) == 0 {
			ready = append(ready, s)
		}
	}
	for len(ready) > 0 {
		s := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		s.position = position{order: len(order), size: 1}
		order = append(order, s)
		for _, next := range slices.Backward(s.Next) {
			if waiting[next.Index]--; waiting[next.Index] == 0 {
				parent[next.Index] = s
				ready = append(ready, next)
			}
		}
	}
	if len(order) < len(w.Stages) {
		return nil, findCycle(w.Stages, waiting)
	}
	for _, s := range slices.Backward(order) {
		if p := parent[s.Index]; p != nil {
			p.size += s.size
		}
	}
	mirror(order)
	return order, nil
}

// mirror numbers sorted stages in the order that takes each fork's last branch first.
func mirror(order []*Stage) {
	waiting := make([]int, len(order))
	var ready []*Stage
	for _, s := range order {
		if waiting[s.Index] = len(s.After); len(s.After) == 0 {
			ready = append(ready, s)
		}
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

// findCycle walks back through stages that never became ready until one repeats.
func findCycle(stages []*Stage, waiting []int) []*Stage {
	stuck := func(s *Stage) bool { return waiting[s.Index] > 0 }
	seen := map[*Stage]int{}
	var path []*Stage
	for s := stages[slices.IndexFunc(stages, stuck)]; ; s = s.After[slices.IndexFunc(s.After, stuck)] {
		if at, ok := seen[s]; ok {
			return path[at:]
		}
		seen[s] = len(path)
		path = append(path, s)
	}
}

func describeCycle(cycle []*Stage) string {
	var names []string
	for _, s := range cycle[:min(len(cycle), 10)] {
		names = append(names, s.Name)
	}
	if len(cycle) > len(names) {
		names = append(names, "...")
	}
	return strings.Join(append(names, cycle[0].Name), " waits for ")
}

// Precedes reports whether later waits for s, directly or not.
func (s *Stage) Precedes(later *Stage) bool {
	switch {
	case s.order >= later.order, s.mirror >= later.mirror:
		return false
	case s.spans(later), len(later.After) < len(s.Next) && slices.Contains(later.After, s):
		return true
	}
	seen := map[*Stage]bool{}
	for stack := []*Stage{s}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, next := range top.Next {
			if next.spans(later) {
				return true
			}
			if next.order < later.order && !seen[next] {
				seen[next] = true
				stack = append(stack, next)
			}
		}
	}
	return false
}

func (s *Stage) spans(other *Stage) bool {
	return s.order <= other.order && other.order < s.order+s.size
}

func (s *Stage) leadsTo(other *Stage) bool { return s == other || s.Precedes(other) }
