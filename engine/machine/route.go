package machine

import (
	"cmp"
	"fmt"

	"github.com/fleet/fleet/engine/plan"
)

// idlePasses is how many passes in a row may leave the tree unchanged, unless an event says otherwise.
const idlePasses = 2

// visited routes a visit that has ended.
func (m *Machine) visited(n node, result *Result) {
	n.Last, n.Visit = result, nil
	n.Status, n.Failure, n.Spent = statusOf(result.Failure), result.Failure, ""
	switch {
	case result.Final:
		m.failUnhandled(n, result.Failure, nil)
	case result.OK():
		m.try(n, 0)
	default:
		m.try(n, len(n.plan.OnSuccess))
	}
}

// rule returns the rule being tried, or nil when there are no more.
func (n node) rule() *plan.Rule {
	rules, i := n.plan.OnSuccess, n.Rule
	if n.Status == Failed {
		rules, i = n.plan.OnFailure, i-len(rules)
	}
	if i < len(rules) {
		return rules[i]
	}
	return nil
}

func (m *Machine) try(n node, index int) {
	n.Rule = index
	switch r := n.rule(); {
	case r == nil:
		m.unmatched(n)
	case r.When != nil || !r.MaxPasses.Constant():
		m.await(n, Matching)
	default:
		limit, _ := r.MaxPasses.Eval(nil) // constants cannot fail
		maxPasses, _ := limit.(int)
		m.matched(n, true, maxPasses)
	}
}

func (m *Machine) unmatched(n node) {
	var why string
	switch n.Spent {
	case ReasonExhausted:
		why = "its loop has used every pass"
	case ReasonNoProgress:
		why = fmt.Sprintf("%d passes in a row left the tree unchanged", n.idlest())
	}
	switch {
	case why != "" && n.Failure.Message != "":
		m.failUnhandled(n, Failure{Reason: n.Spent, Message: why + "; " + n.Failure.Message}, nil)
	case why != "":
		m.failUnhandled(n, Failure{Reason: n.Spent, Message: why}, nil)
	case n.Status == Failed:
		m.failUnhandled(n, n.Failure, nil)
	default:
		m.notify(n, true, nil)
		m.settle(n, false)
	}
}

// idlest returns the most passes in a row that one of the stage's loops has left the tree unchanged.
func (n node) idlest() (passes int) {
	for _, use := range n.Loops {
		passes = max(passes, use.Idle)
	}
	return passes
}

func (m *Machine) matched(n node, holds bool, maxPasses int) {
	switch r := n.rule(); {
	case !holds:
		m.try(n, n.Rule+1)
	case r.Route != plan.Loop:
		m.follow(n, r)
	case n.frame.loop(r).Taken+1 >= cmp.Or(maxPasses, plan.DefaultMaxPasses):
		m.spend(n, ReasonExhausted)
	case r.Watched:
		m.await(n, Comparing)
	default:
		m.goRound(n, r)
	}
}

func (m *Machine) compared(n node, tree string, maxIdle int) {
	r := n.rule()
	use := n.frame.loop(r)
	if use.Tree == tree {
		use.Idle++
	} else {
		use.Tree, use.Idle = tree, 0
	}
	if use.Idle >= maxIdle {
		m.spend(n, ReasonNoProgress)
	} else {
		m.goRound(n, r)
	}
}

func (m *Machine) spend(n node, why Reason) {
	n.Spent = why
	m.try(n, n.Rule+1)
}

// follow takes a rule that does not loop.
func (m *Machine) follow(n node, r *plan.Rule) {
	switch r.Route {
	case plan.Fail:
		m.failUnhandled(n, cmp.Or(n.Failure, Failure{Reason: ReasonError, Message: "its onSuccess rule says fail"}), r)
		return
	case plan.End, plan.Jump:
		m.Clock++
		if n.Jump = (Skip{To: toEnd, At: m.Clock}); r.Target != nil {
			n.Jump.To = r.Target.Index
		}
		n.carry(n.Jump)
	}
	m.notify(n, true, r)
	m.settle(n, false)
}

// goRound makes the loop's body pending again. The plan sees to it that all
// else that follows the target is still pending.
func (m *Machine) goRound(n node, r *plan.Rule) {
	f := n.frame
	f.loop(r).Taken++
	n.Open = n.Failure
	m.notify(n, true, r)
	for _, s := range r.Body() {
		member := f.node(s)
		if member.Phase == Settled {
			member.Loops = nil
			f.Unsettled++
			for _, next := range s.Next {
				f.Stages[next.Index].Waiting++
			}
		}
		member.Phase, member.From, member.Jump, member.ResetAt = Idle, 0, Skip{}, m.Clock
	}
	target := f.node(r.Target)
	target.From = n.plan.Index + 1
	m.ready = append(m.ready, target)
}

func (f *Frame) loop(r *plan.Rule) *LoopUse {
	s := &f.Stages[r.Stage.Index]
	if s.Loops == nil {
		s.Loops = make([]LoopUse, len(r.Stage.OnSuccess)+len(r.Stage.OnFailure))
	}
	return &s.Loops[r.Index]
}
