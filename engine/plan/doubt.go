package plan

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/definitions"
)

// One mistake should give one error. So the compiler keeps track of what an
// error may have cost a workflow, and says nothing that rests on it.
type doubts struct {
	paramsLost bool
	rulesLost  bool
	unordered  bool // its edges make a cycle
}

type stageDoubts struct {
	flawed      bool // parsing found an error in it, so any of its keys may be lost
	forEachLost bool
	// mayFollow is how many of the first stages it may have been meant to wait for.
	mayFollow int
}

// noteFlaws lays each error of parsing on the stage whose name comes last before it.
func (w *Workflow) noteFlaws(parsed definitions.Problems) {
	for _, p := range parsed {
		if p.Warning || p.Pos.File != w.Def.File {
			continue
		}
		next, atName := slices.BinarySearchFunc(w.Stages, p.Pos, func(s *Stage, pos definitions.Pos) int {
			return cmp.Or(s.Def.Name.Pos.Line-pos.Line, s.Def.Name.Pos.Column-pos.Column)
		})
		switch {
		case atName:
		case next == 0 || p.Pos.Column == 1:
			w.paramsLost = len(w.Def.Params) == 0
		default:
			w.Stages[next-1].flawed, w.rulesLost = true, true
		}
	}
}

// graph gives the stages their edges and rules, as far as their faults allow,
// and returns them in the order in which to compile them.
func (c *compiler) graph(w *Workflow) []*Stage {
	order, sound := c.link(w)
	if sound {
		before := len(c.problems)
		order, sound = c.route(w, order)
		w.unordered, w.rulesLost = !sound, w.rulesLost || len(c.problems) > before
	} else {
		_, cycle := w.sort()
		w.unordered, w.rulesLost = cycle != nil, true
		c.routeBlindly(w)
	}
	if w.unordered {
		return order
	}
	surveyStages(order)
	for _, s := range order {
		if slices.ContainsFunc(s.Def.After, func(name definitions.Text) bool { return w.Stage(name.Value) == nil }) {
			s.mayFollow = len(w.Stages)
		} else if s.flawed && len(s.Def.After) == 0 {
			s.mayFollow = s.Index
		}
		for _, before := range s.After {
			s.mayFollow = max(s.mayFollow, before.mayFollow)
		}
	}
	return order
}

// routeBlindly makes the rules of a broken graph, without asking which way they lead.
func (c *compiler) routeBlindly(w *Workflow) {
	for _, s := range w.Stages {
		for _, r := range s.makeRules() {
			if w.Stage(r.Def.To.Value) == nil {
				c.target(w, r)
			}
		}
	}
}
