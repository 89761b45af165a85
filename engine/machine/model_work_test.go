package machine_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// This file has the model's account of one visit, and of a workflow's end.

type work struct {
	kind                           string // run, set, ask, agents, workflow, gates, webhook or worktree
	agents                         []string
	callee                         *flow
	gates                          int
	forEach, parallel, once        bool
	retries, concurrency, required int
}

type handoff struct {
	on     string
	callee *flow // nil for a webhook
}

func (w work) writes() bool { return slices.Contains(w.agents, "coder") || w.callee.writes() }

func (f *flow) writes() bool {
	return f != nil && !f.isolated && (slices.ContainsFunc(f.nodes, func(n *node) bool { return n.writes() }) ||
		slices.ContainsFunc(f.handoffs, func(h handoff) bool { return h.callee.writes() }))
}

// workers returns how many steps come before the gates.
func (w work) workers() int {
	if w.kind == "gates" {
		return 0
	}
	return max(1, len(w.agents))
}

type outcome struct {
	reason string // empty for success
	fault  bool   // something could not be evaluated
}

// combine gives the outcome of several workers, of which all or required must pass.
func (m *modelRun) combine(outcomes []outcome, required int) outcome {
	failures := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.reason == "" })
	switch {
	case slices.ContainsFunc(failures, func(o outcome) bool { return o.fault }):
		return outcome{"error", true}
	case len(failures) == 0:
		return outcome{}
	case required > 0 && len(outcomes)-len(failures) >= required:
		m.saw("workers_required met despite a failure")
		return outcome{}
	}
	return failures[0]
}

func (m *modelRun) visit(at machine.Address, n *node, from string) outcome {
	if !n.forEach {
		return m.attempts(at, n, from, n.required)
	}
	var outcomes []outcome
	for i := range m.items(at) {
		at.Item = i + 1
		outcomes = append(outcomes, m.attempts(at, n, from, 0))
	}
	m.sawIf(len(outcomes) > n.concurrency, "more items than may run at once")
	m.sawIf(len(outcomes) < n.required, "fewer items than workers_required")
	return m.combine(outcomes, n.required)
}

// attempts repeats the workers that failed, or all of them if the gates refuse their work.
func (m *modelRun) attempts(at machine.Address, n *node, from string, required int) outcome {
	workers, passed := make([]outcome, n.workers()), make([]bool, n.workers())
	for at.Attempt = 1; ; at.Attempt++ {
		for at.Step = range workers {
			if !passed[at.Step] {
				workers[at.Step] = m.step(at, n, from)
				passed[at.Step] = workers[at.Step].reason == ""
			}
		}
		result := m.combine(workers, required)
		if result.reason == "" {
			var gates []outcome
			for at.Step = len(workers); at.Step < len(workers)+n.gates; at.Step++ {
				gates = append(gates, m.step(at, n, from))
			}
			result = m.combine(gates, 0)
			clear(passed)
		}
		if result.reason == "" || result.fault || at.Attempt > n.retries {
			return result
		}
		m.saw("a retry after " + result.reason)
	}
}

func (m *modelRun) step(at machine.Address, n *node, from string) outcome {
	once, gate := m.once || n.once, at.Step >= n.workers()
	unsafe := once && (n.kind == "gates" || !gate && (n.kind == "run" || n.kind == "agents"))
	m.sawIf(unsafe && !n.once, "a step below a once stage")
	result := m.start(at, n, from, unsafe, m.path == "" && m.editsInOrder(n))
	if gate || n.callee == nil || result.fault {
		return result
	}
	called := modelRun{flow: n.callee, world: m.world, path: at.String(), once: once}
	return outcome{reason: called.run()}
}

// editsInOrder reports whether n can change the tree without racing a loop that looks at it.
func (f *flow) editsInOrder(n *node) bool {
	races := func(other *node) bool { return !leads(n, other, waitsFor) && !leads(other, n, waitsFor) }
	return slices.Contains(n.agents, "coder") && !slices.ContainsFunc(f.nodes, func(other *node) bool {
		return other.callee != nil && races(other) ||
			slices.ContainsFunc(other.loops(), func(r *rule) bool { return races(other) || races(r.target) })
	})
}

// run returns the reason why a workflow fails, if it does.
func (m *modelRun) run() string {
	var reason string
	if m.isolated {
		reason = m.own("worktree:open", work{kind: "worktree"})
		m.homeless = reason != ""
		m.sawIf(m.homeless && slices.ContainsFunc(m.nodes, func(n *node) bool { return n.always }), "an always stage with no worktree")
	}
	reason = cmp.Or(reason, m.settleAll())
	if m.outputs && m.conclude(m.path) == broken && reason == "" {
		reason = "error"
	}
	unwanted := "failure"
	if reason != "" {
		unwanted = "success"
	}
	if m.isolated {
		m.sawIf(reason != "" && !m.homeless, "a commit after a failure")
		m.sawIf(m.once, "a worktree below a once stage")
		reason = cmp.Or(reason, m.own("worktree:commit", work{kind: "worktree"}))
	}
	for i, h := range m.handoffs {
		name := fmt.Sprint("handoff:", i+1)
		switch {
		case h.on == unwanted && (!m.homeless || h.callee == nil):
			m.record(m.path, name, turn{status: "skipped"})
		case h.callee == nil:
			m.saw("a webhook handoff that " + statusOf(m.own(name, work{kind: "webhook", retries: 4})))
		default:
			result := m.own(name, work{kind: "workflow", callee: h.callee})
			m.sawIf(!m.homeless, "a workflow handoff that "+statusOf(result))
			reason = cmp.Or(reason, result)
		}
	}
	if m.isolated && slices.ContainsFunc(m.handoffs, func(h handoff) bool { return h.callee != nil }) {
		reason = cmp.Or(reason, m.own("worktree:commit:2", work{kind: "worktree"}))
	}
	return reason
}

// own runs a stage that the plan adds, and returns why it failed, if it did.
func (m *modelRun) own(name string, w work) string {
	if m.homeless && w.kind != "webhook" {
		m.record(m.path, name, turn{status: "blocked"})
		return ""
	}
	result := m.visit(machine.Address{Path: m.path, Stage: name, Visit: 1}, &node{name: name, work: w}, "")
	m.record(m.path, name, turn{statusOf(result.reason), result.reason, 1})
	return result.reason
}

func statusOf(reason string) string {
	if reason == "" {
		return "succeeded"
	}
	return "failed"
}
