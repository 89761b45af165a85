package machine_test

import (
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// The model says what a run must do, as naively as it can: one stage at a time,
// with every question about the graph answered by search. It shares no logic with
// the plan or the machine. This file has the graph and the routing.

type flow struct {
	name     string
	nodes    []*node
	outputs  bool
	isolated bool
	handoffs []handoff
}

type node struct {
	name                 string
	after, implied       []*node
	when, always         bool
	onSuccess, onFailure []*rule
	work
}

type rule struct {
	to        string // continue, end, fail, loop or jump
	target    *node
	when      bool
	maxPasses int  // 0 for the default
	computed  bool // maxPasses is a template
}

func declared(n *node) []*node { return n.after }
func waitsFor(n *node) []*node { return slices.Concat(n.after, n.implied) }

// leads reports whether b is a, or waits for it by these edges.
func leads(a, b *node, edges func(*node) []*node) bool {
	for seen := []*node{b}; ; {
		size := len(seen)
		for _, n := range seen {
			for _, before := range edges(n) {
				if !slices.Contains(seen, before) {
					seen = append(seen, before)
				}
			}
		}
		if len(seen) == size {
			return slices.Contains(seen, a)
		}
	}
}

func between(first, n, last *node) bool { return leads(first, n, waitsFor) && leads(n, last, waitsFor) }

func (n *node) loops() []*rule {
	return slices.DeleteFunc(slices.Concat(n.onSuccess, n.onFailure), func(r *rule) bool { return r.to != "loop" })
}

// imply adds the edges that loops imply, and reports whether they leave a DAG.
func (f *flow) imply() bool {
	for _, looper := range f.nodes {
		pending := map[*node]bool{}
		for range f.nodes {
			for _, other := range f.nodes {
				if other == looper || pending[other] && leads(other, looper, declared) {
					for _, r := range other.loops() {
						for _, n := range f.nodes {
							pending[n] = pending[n] || leads(r.target, n, declared)
						}
					}
				}
			}
		}
		for _, n := range f.nodes {
			if pending[n] && !leads(n, looper, declared) {
				n.implied = append(n.implied, looper)
			}
		}
	}
	return !slices.ContainsFunc(f.nodes, func(n *node) bool {
		return slices.ContainsFunc(n.implied, func(looper *node) bool { return leads(n, looper, waitsFor) })
	})
}

func (f *flow) inOneLoop(a, b *node) bool {
	return slices.ContainsFunc(f.nodes, func(looper *node) bool {
		return slices.ContainsFunc(looper.loops(), func(r *rule) bool {
			return between(r.target, a, looper) && between(r.target, b, looper)
		})
	})
}

// A life is what has become of a node in one run of its flow.
type life struct {
	settled, blocks, tainted bool
	status, reason           string
	visits                   int
	unhandled, open          string         // reasons
	skippedBy, jumpedToBy    map[*node]bool // stages whose end or jump stands
	loopedToBy               *node
}

type loopUse struct {
	taken, idle int
	tree        int // as the pass began; 0 before it has
}

type modelRun struct {
	*flow
	*world
	path     string
	homeless bool // its worktree could not be opened
	once     bool // a calling stage is not safe to repeat
	lives    map[*node]*life
	uses     map[*rule]loopUse
}

// settleAll runs the declared stages and returns the reason why they failed, if they did.
func (m *modelRun) settleAll() string {
	m.lives, m.uses = map[*node]*life{}, map[*rule]loopUse{}
	for _, n := range m.nodes {
		m.lives[n] = &life{skippedBy: map[*node]bool{}, jumpedToBy: map[*node]bool{}}
	}
	unsettled := func(n *node) bool { return !m.lives[n].settled }
	ready := func(n *node) bool { return unsettled(n) && !slices.ContainsFunc(waitsFor(n), unsettled) }
	for slices.ContainsFunc(m.nodes, ready) {
		m.takeTurn(m.nodes[slices.IndexFunc(m.nodes, ready)])
	}
	for _, n := range m.nodes {
		if l := m.lives[n]; l.unhandled != "" {
			return l.unhandled
		} else if l.open != "" {
			m.saw("a run that ends with a failure open")
			return l.open
		}
	}
	return ""
}

func (m *modelRun) takeTurn(n *node) {
	l := m.lives[n]
	behindFailure := slices.ContainsFunc(waitsFor(n), func(before *node) bool { return m.lives[before].blocks })
	l.tainted = l.tainted || n.always && behindFailure
	l.settled, l.blocks = true, behindFailure || l.tainted
	defer func() { m.record(m.path, n.name, turn{l.status, l.reason, l.visits}) }()

	switch {
	case m.homeless:
		l.status, l.reason = "blocked", ""
		return
	case n.always:
	case behindFailure:
		l.status, l.reason = "blocked", ""
		return
	case len(l.skippedBy) > 0:
		l.status, l.reason = "skipped", ""
		return
	case m.behindOpenFailure(n):
		m.saw("a stage blocked by an open failure")
		l.status, l.reason, l.blocks = "blocked", "", true
		return
	}
	m.beginPasses(n)
	switch m.enter(machine.Address{Path: m.path, Stage: n.name, Visit: l.visits + 1}, n) {
	case no:
		l.status, l.reason = "skipped", ""
	case broken:
		l.fail("error")
	case yes:
		l.visits++
		l.open = ""
		m.route(n, m.visit(machine.Address{Path: m.path, Stage: n.name, Visit: l.visits}, n, m.from(n)))
	}
}

// beginPasses notes the tree for the loops that start at n. A pass that is entered
// half-way has no such note, and is never taken for an idle one.
func (m *modelRun) beginPasses(n *node) {
	for _, looper := range m.nodes {
		for _, r := range looper.loops() {
			if r.target == n && m.uses[r].tree == 0 {
				m.uses[r] = loopUse{taken: m.uses[r].taken, tree: m.tree}
			}
		}
	}
}

func (m *modelRun) behindOpenFailure(n *node) bool {
	return slices.ContainsFunc(m.nodes, func(red *node) bool {
		l := m.lives[red]
		return red != n && l.open != "" && l.status == "skipped" && leads(red, n, waitsFor) && !m.inOneLoop(red, n)
	})
}

func (m *modelRun) from(n *node) string {
	l := m.lives[n]
	m.sawIf(len(l.jumpedToBy) > 1, "several jumps to one stage")
	if l.loopedToBy != nil {
		return l.loopedToBy.name
	}
	for _, jumper := range slices.Backward(m.nodes) {
		if l.jumpedToBy[jumper] {
			return jumper.name
		}
	}
	if len(n.after) > 0 {
		return n.after[0].name
	}
	return ""
}

func (l *life) fail(reason string) {
	l.status, l.reason, l.blocks = "failed", reason, true
	if l.unhandled == "" {
		l.unhandled = reason
	}
}

func (m *modelRun) route(n *node, result outcome) {
	l := m.lives[n]
	l.status, l.reason = "succeeded", result.reason
	rules, first, spent := n.onSuccess, 0, ""
	if result.reason != "" {
		l.status, rules, first = "failed", n.onFailure, len(n.onSuccess)
	}
	if result.fault {
		l.fail("error")
		return
	}
	for i, r := range rules {
		switch m.match(machine.Address{Path: m.path, Stage: n.name, Visit: l.visits, Step: first + i}, r) {
		case no:
			continue
		case broken:
			l.fail("error")
			return
		}
		if r.to == "loop" {
			if spent = m.spend(n, r); spent != "" {
				continue
			}
		}
		m.follow(n, r)
		return
	}
	if spent != "" {
		l.fail(spent)
	} else if result.reason != "" {
		l.fail(result.reason)
	}
}

// spend ends a pass of a loop, and returns why there cannot be another.
func (m *modelRun) spend(n *node, r *rule) string {
	use := m.uses[r]
	defer func() { m.uses[r] = use }()
	if r.maxPasses > 0 && use.taken+1 >= r.maxPasses || use.taken+1 >= 10 {
		return "exhausted"
	}
	if use.idle++; use.tree != m.tree {
		use.idle, use.tree = 0, m.tree
	}
	if use.idle >= 2 && slices.ContainsFunc(m.nodes, func(w *node) bool { return w.writes() && between(r.target, w, n) }) {
		return "no-progress"
	}
	use.taken++
	return ""
}

func (m *modelRun) follow(n *node, r *rule) {
	l := m.lives[n]
	m.saw(r.to + " when a stage " + l.status)
	switch r.to {
	case "fail":
		if l.reason == "" {
			l.reason = "error"
		}
		l.fail(l.reason)
	case "end", "jump":
		for _, later := range m.nodes {
			if later == r.target {
				m.lives[later].jumpedToBy[n] = true
			} else if later != n && leads(n, later, waitsFor) && (r.to == "end" || leads(later, r.target, waitsFor)) {
				m.lives[later].skippedBy[n] = true
			}
		}
	case "loop":
		l.open = l.reason
		for _, again := range m.nodes {
			m.sawIf(leads(n, again, waitsFor) && !leads(n, again, declared), "a loop that holds a side branch back")
			if leads(r.target, again, waitsFor) && m.lives[again].settled {
				m.reset(again, n, r)
			}
		}
		m.lives[r.target].loopedToBy = n
		m.sawIf(slices.ContainsFunc(m.nodes, func(later *node) bool {
			return leads(n, later, waitsFor) && len(m.lives[later].skippedBy) > 0
		}), "a skip that outlasts a loop")
	}
}

// reset makes a stage pending again: what it decided, and what was decided about it, no longer stands.
func (m *modelRun) reset(n, looper *node, outer *rule) {
	l := m.lives[n]
	m.sawIf(l.unhandled != "", "a loop over an unhandled failure")
	m.sawIf(len(l.skippedBy) > 0, "a loop over a skip")
	l.settled, l.loopedToBy = false, nil
	clear(l.skippedBy)
	clear(l.jumpedToBy)
	for _, other := range m.lives {
		delete(other.skippedBy, n)
		delete(other.jumpedToBy, n)
	}
	for _, r := range n.loops() {
		if n != looper {
			m.sawIf(m.uses[r].taken > 0 && leads(outer.target, r.target, waitsFor), "nested loops")
			m.sawIf(m.uses[r].taken > 0 && !leads(outer.target, r.target, waitsFor), "overlapping loops")
			m.uses[r] = loopUse{}
		}
	}
}
