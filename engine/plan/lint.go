package plan

import "slices"

// lint warns of graphs that run, but probably not as their author meant.
func (c *compiler) lint(w *Workflow) {
	if c.Unchecked {
		return
	}
	var jumps []*Rule
	for _, s := range w.Stages {
		for _, r := range s.Rules() {
			if r.Route == Jump {
				jumps = append(jumps, r)
			}
		}
	}
	gateAhead := w.gatesAhead()
	for _, s := range w.Stages {
		c.warnOfDeadRules(s.OnSuccess)
		c.warnOfDeadRules(s.OnFailure)
		c.warnOfUnreachable(s, jumps)
		for _, r := range s.OnFailure {
			if r.Route == Jump && len(s.Steps) > s.Work && !gateAhead[r.Target.Index] {
				c.problems.Warnf(r.Def.To.Pos, "the failed gate jumps to %q and no gate follows, so the run can succeed while it is red", r.Target.Name)
			}
		}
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

// warnOfUnreachable finds the stages just after s that every way out of s passes over.
func (c *compiler) warnOfUnreachable(s *Stage, jumps []*Rule) {
	if s.Def.When.Value == "false" {
		c.problems.Warnf(s.Def.When.Pos, "stage %q is unreachable: its when is never true", s.Name)
	}
	if s.When != nil || !slices.ContainsFunc(s.OnSuccess, (*Rule).final) {
		return
	}
	for _, next := range s.Next {
		reaches := func(r *Rule) bool { return r.Route == Continue || r.Route == Jump && !next.Precedes(r.Target) }
		skipsStage := func(r *Rule) bool { return r.Stage.Precedes(s) && s.Precedes(r.Target) }
		if !next.Def.Always && !slices.ContainsFunc(s.Rules(), reaches) && len(next.arrivals) == 0 && !slices.ContainsFunc(jumps, skipsStage) {
			c.problems.Warnf(next.Def.Name.Pos, "stage %q is unreachable: every route out of %q passes it by", next.Name, s.Name)
		}
	}
}
