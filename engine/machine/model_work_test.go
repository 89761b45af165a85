package machine_test

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// This file has the model's account of one visit, and of a workflow's end.

type work struct {
	kind                           string // run, set, ask, agents, workflow, gates or webhook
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
	return f != nil && (slices.ContainsFunc(f.nodes, func(n *node) bool { return n.writes() }) ||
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
	reason := m.settleAll()
	if m.outputs && m.conclude(m.path) == broken && reason == "" {
		reason = "error"
	}
	unwanted := "failure"
	if reason != "" {
		unwanted = "success"
	}
	for i, h := range m.handoffs {
		n := &node{name: fmt.Sprint("handoff:", i+1), work: work{kind: "workflow", callee: h.callee}}
		if h.on == unwanted {
			m.record(m.path, n.name, turn{status: "skipped"})
			continue
		}
		if h.callee == nil {
			n.work = work{kind: "webhook", retries: 4}
		}
		result := m.visit(machine.Address{Path: m.path, Stage: n.name, Visit: 1}, n, "")
		m.record(m.path, n.name, turn{statusOf(result.reason), result.reason, 1})
		m.saw("a " + n.kind + " handoff that " + statusOf(result.reason))
		if reason == "" && h.callee != nil {
			reason = result.reason
		}
	}
	return reason
}

func statusOf(reason string) string {
	if reason == "" {
		return "succeeded"
	}
	return "failed"
}
