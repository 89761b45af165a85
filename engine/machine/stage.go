package machine

import (
	"slices"

	"github.com/fleet/fleet/engine/plan"
)

// admit decides what becomes of a stage when all that it waits for has settled.
func (m *Machine) admit(n node) {
	switch {
	case n.plan == n.frame.Workflow.Open:
		m.enter(n)
		return
	case !n.frame.Opened() && n.plan.Steps[0].Kind != plan.Webhook: // even an always stage has nowhere to run
		m.passBy(n, Blocked)
		return
	case n.plan.On != "":
		m.admitClosing(n)
		return
	}
	blocked := n.inherit()
	always := n.plan.Def.Always
	n.Tainted = n.Tainted || blocked && always
	switch {
	case blocked && !always:
		m.passBy(n, Blocked)
	case slices.ContainsFunc(n.Skips, n.heeds) && !always:
		m.passBy(n, Skipped)
	case n.stranded() && !always:
		m.passBy(n, Blocked)
	case slices.ContainsFunc(n.plan.Watchers, func(r *plan.Rule) bool { return n.frame.loop(r).Tree == "" }):
		m.await(n, Measuring)
	default:
		m.enter(n)
	}
}

func (m *Machine) admitClosing(n node) {
	if n.plan.On == "always" || (n.plan.On == "success") == n.frame.Failure.OK() {
		m.enter(n)
	} else {
		m.passBy(n, Skipped)
	}
}

// inherit gathers what the stages that n waits for pass on to it.
func (n node) inherit() (blocked bool) {
	n.Skips, n.Red = nil, nil
	for _, s := range n.plan.After {
		before := n.frame.node(s)
		blocked = blocked || before.Blocks
		for _, red := range before.Red {
			if !slices.Contains(n.Red, red) {
				n.Red = append(n.Red, red)
			}
		}
		for _, skip := range before.Skips {
			if skip.To == toEnd || n.plan.Precedes(n.frame.Workflow.Stages[skip.To]) {
				n.carry(skip)
			}
		}
	}
	for _, s := range n.plan.Arrivals() {
		if jump := n.frame.Stages[s.Index].Jump; jump.To == n.plan.Index && n.heeds(jump) {
			n.From = max(n.From, s.Index+1)
		}
	}
	return blocked
}

// carry keeps the latest skip to each target.
func (n node) carry(skip Skip) {
	if i := slices.IndexFunc(n.Skips, func(other Skip) bool { return other.To == skip.To }); i >= 0 {
		n.Skips[i].At = max(n.Skips[i].At, skip.At)
	} else {
		n.Skips = append(n.Skips, skip)
	}
}

// heeds reports whether a skip was taken since a loop last made n pending
// again. An older one spares n, but still passes through it to what follows the loop.
func (n node) heeds(skip Skip) bool { return skip.At > n.ResetAt }

// stranded reports whether n follows an open failure that no loop through n
// can bring back to run again. The run has then failed, so n must not run.
func (n node) stranded() bool {
	w := n.frame.Workflow
	return slices.ContainsFunc(n.Red, func(red int) bool { return !w.InOneLoop(w.Stages[red], n.plan) })
}

func (m *Machine) measured(n node, tree string) {
	for _, r := range n.plan.Watchers {
		if use := n.frame.loop(r); use.Tree == "" {
			use.Tree = tree
		}
	}
	m.enter(n)
}

func (m *Machine) enter(n node) {
	if s := n.plan; s.When != nil || s.ForEach != nil || !s.Settings.Constant() {
		m.await(n, Entering)
		return
	}
	settings, _ := n.plan.Settings.Eval(nil) // constants cannot fail
	m.entered(n, Event{Holds: true, Settings: plan.SettingsOf(settings)})
}

func (m *Machine) entered(n node, e Event) {
	if !e.Holds {
		m.passBy(n, Skipped)
		return
	}
	n.Phase, n.Open = Working, Failure{}
	n.Visits++
	n.Visit = &Visit{Settings: e.Settings, Items: e.Items}
	m.fill(n)
}

// passBy settles a stage that does not run.
func (m *Machine) passBy(n node, status Status) {
	n.Status, n.Failure = status, Failure{}
	m.notify(n, false, nil)
	m.settle(n, status == Blocked)
}

func (m *Machine) failUnhandled(n node, failure Failure, rule *plan.Rule) {
	n.Status, n.Failure = Failed, failure
	if n.Unhandled.OK() {
		n.Unhandled = failure
	}
	m.notify(n, n.Phase != Measuring && n.Phase != Entering, rule)
	m.settle(n, true)
}

func (m *Machine) settle(n node, blocks bool) {
	n.Phase, n.Blocks = Settled, blocks || n.Tainted
	if !n.Open.OK() {
		n.Red = append(n.Red, n.plan.Index)
	}
	for _, s := range n.plan.Next {
		next := n.frame.node(s)
		if next.Waiting--; next.Waiting == 0 {
			m.ready = append(m.ready, next)
		}
	}
	if n.plan == n.frame.Workflow.Open {
		m.begin(n.frame)
	}
	m.stageSettled(n.frame)
}

func (m *Machine) notify(n node, ran bool, rule *plan.Rule) {
	if m.Notify == nil {
		return
	}
	change := Change{At: n.address(0), Stage: n.plan, Status: n.Status, Failure: n.Failure, Rule: rule}
	if ran {
		change.At.Visit, change.Result = n.Visits, n.Last
	}
	m.Notify(change)
}
