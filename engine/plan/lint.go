package plan

import (
	"slices"

	"github.com/fleet/fleet/definitions"
)

// lint warns of workflows that run, but probably not as their author meant.
func (c *compiler) lint(w *Workflow) {
	if c.Unchecked {
		return
	}
	c.lintHeadings(w)
	if w.rulesLost {
		return
	}
	gateAhead := w.gatesAhead()
	mayEnd := slices.ContainsFunc(w.Stages, func(s *Stage) bool {
		return slices.ContainsFunc(s.OnSuccess, func(r *Rule) bool { return r.Route == End })
	})
	for _, s := range w.Stages {
		c.warnOfIdleKeys(s)
		c.warnOfDeadRules(s.OnSuccess)
		c.warnOfDeadRules(s.OnFailure)
		if !mayEnd && s.alwaysRouted() && !slices.ContainsFunc(s.Rules(), func(r *Rule) bool { return r.Route != Loop }) {
			c.problems.Warnf(s.OnSuccess[0].Def.To.Pos, `this loop has no way out but to fail as exhausted; give the rule a "when", or put "continue" after it`)
		} else {
			c.warnOfUnreachable(s)
		}
		for _, r := range s.OnFailure {
			if r.Route == Jump && len(s.Steps) > s.Work && !gateAhead[r.Target.Index] {
				c.problems.Warnf(r.Def.To.Pos, "the failed gate jumps to %q and no gate follows, so the run can succeed while it is red", r.Target.Name)
			}
		}
	}
}

func (c *compiler) warnOfIdleKeys(s *Stage) {
	def := s.Def
	if def.Parallel != nil && len(def.Agents) == 1 {
		c.problems.Warnf(def.Parallel.Pos, `"parallel" does nothing with one agent; items follow "concurrency", and stages follow "after"`)
	}
	for _, r := range s.Rules() {
		if r.Def.MaxIdle != nil && !r.Watched {
			c.problems.Warnf(r.Def.MaxIdle.Pos, `"maxIdle" does nothing but on a loop that holds an agent that edits`)
		}
	}
	if def.Kind == definitions.Set && len(def.Gates) == 0 && len(def.OnFailure) > 0 {
		c.problems.Warnf(def.OnFailure[0].To.Pos, `this rule is never tried: "set" fails only on an evaluation error, which is not routed`)
	}
}

// gatesAhead marks, by index, the stages that have a gate or lead to one.
func (w *Workflow) gatesAhead() []bool {
	ahead := make([]bool, len(w.Stages))
	var mark func(s *Stage)
	mark = func(s *Stage) {
		if !ahead[s.Index] {
			ahead[s.Index] = true
			for _, before := range s.After {
				mark(before)
			}
		}
	}
	for _, s := range w.Stages {
		if len(s.Steps) > s.Work {
			mark(s)
		}
	}
	return ahead
}

// final reports whether no rule after this one is ever tried.
func (r *Rule) final() bool { return r.When == nil && r.Route != Loop }

func (c *compiler) warnOfDeadRules(rules []*Rule) {
	if i := slices.IndexFunc(rules, (*Rule).final); i >= 0 && i+1 < len(rules) {
		c.problems.Warnf(rules[i+1].Def.To.Pos, "this rule is never tried: the one before it always matches")
	}
}

// alwaysRouted reports whether the run can get past s only by one of its rules.
func (s *Stage) alwaysRouted() bool {
	return s.When == nil && !s.jumped && slices.ContainsFunc(s.OnSuccess, func(r *Rule) bool { return r.When == nil })
}

// warnOfUnreachable finds the stages just after s that every way out of s passes over.
func (c *compiler) warnOfUnreachable(s *Stage) {
	if s.Def.When.Value == "false" {
		c.problems.Warnf(s.Def.When.Pos, "stage %q is unreachable: its when is never true", s.Name)
	}
	if !s.alwaysRouted() {
		return
	}
	rules := s.Rules()
	for _, next := range s.Next {
		reaches := func(r *Rule) bool { return r.Route == Continue || r.Route == Jump && !next.Precedes(r.Target) }
		if !next.Def.Always && len(next.arrivals) == 0 && !slices.ContainsFunc(rules, reaches) {
			c.problems.Warnf(next.Def.Name.Pos, "stage %q is unreachable: every route out of %q passes it by", next.Name, s.Name)
		}
	}
}
