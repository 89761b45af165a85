package machine_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
)

// A scenario is some workflows, the answers to their commands, and what the model makes of them.
type scenario struct {
	*world
	flows  []*flow // each may call those before it; the last is run
	cyclic bool
	reason string
}

// scenarios gives one workflow of simple stages, or if rich a few with every kind of work.
func scenarios(rich bool) *rapid.Generator[*scenario] {
	return rapid.Custom(func(t *rapid.T) *scenario {
		s := &scenario{world: &world{
			dice: dice{t}, tree: 1,
			script: map[machine.Command][]answer{}, turns: map[machine.Address][]turn{}, cases: map[string]bool{},
		}}
		sizes := []int{1 + s.roll(8)}
		if rich {
			sizes = []int{1, 1 + s.roll(2), 1 + s.roll(4)}
		}
		for _, size := range sizes {
			f := s.flow(size, rich)
			s.flows = append(s.flows, f)
			if s.cyclic = !f.imply(); s.cyclic {
				s.saw("rival loops")
				return s
			}
		}
		root := modelRun{flow: s.flows[len(s.flows)-1], world: s.world}
		s.reason = root.run()
		return s
	})
}

func (s *scenario) flow(size int, rich bool) *flow {
	f := &flow{name: fmt.Sprint("flow", len(s.flows)), isolated: rich && s.oneIn(3)}
	branching := pick(s.dice, 8, 3, 2)
	for i := range size {
		n := &node{name: fmt.Sprint("s", i), when: s.oneIn(4), always: s.oneIn(5), work: s.work(rich)}
		if i > 0 && !s.oneIn(branching) {
			n.after = append(n.after, f.nodes[i-1])
		}
		for _, before := range f.nodes {
			if s.oneIn(branching+1) && !slices.Contains(n.after, before) {
				n.after = slices.Insert(n.after, s.roll(len(n.after)+1), before)
			}
		}
		f.nodes = append(f.nodes, n)
	}
	for _, n := range f.nodes {
		n.onSuccess = s.rules(f, n, "loop", "jump", "end", "jump", "loop", "continue", "end", "fail")
		n.onFailure = s.rules(f, n, "loop", "loop", "loop", "jump", "loop", "continue", "continue", "fail")
	}
	for range s.roll(3) { // a stage may wait for one written below it
		i, j := s.roll(size), s.roll(size)
		f.nodes[i], f.nodes[j] = f.nodes[j], f.nodes[i]
	}
	for f.outputs = s.oneIn(3); rich && len(f.handoffs) < 3 && s.oneIn(3); {
		h := handoff{on: pick(s.dice, "success", "failure", "always")}
		if len(s.flows) > 0 && s.oneIn(2) {
			h.callee = pick(s.dice, s.flows...)
		}
		f.handoffs = append(f.handoffs, h)
	}
	return f
}

func (s *scenario) rules(f *flow, n *node, routes ...string) (rules []*rule) {
	for range pick(s.dice, 0, 0, 0, 0, 1, 1, 2, 3) {
		r := &rule{to: pick(s.dice, routes...), when: s.oneIn(3)}
		targets := slices.DeleteFunc(slices.Clone(f.nodes), func(target *node) bool {
			if r.to == "loop" {
				return !leads(target, n, declared)
			}
			return r.to != "jump" || target == n || !leads(n, target, declared)
		})
		if len(targets) > 0 {
			r.target = pick(s.dice, targets...)
		} else if r.to == "jump" {
			continue
		}
		if r.to == "loop" && !s.oneIn(16) {
			r.maxPasses, r.computed = pick(s.dice, 2, 1, 2, 3, 3, 4), s.oneIn(4)
		}
		rules = append(rules, r)
	}
	return rules
}

func (s *scenario) work(rich bool) work {
	w := work{kind: pick(s.dice, "run", "run", "agents"), retries: pick(s.dice, 0, 0, 0, 0, 1, 2)}
	if !rich {
		if w.kind == "agents" {
			w.agents = []string{pick(s.dice, "coder", "coder", "reviewer")}
		}
		return w
	}
	w.kind = pick(s.dice, "run", "set", "ask", "gates", "agents", "agents", "workflow", "workflow")
	w.gates, w.once = pick(s.dice, 0, 0, 1, 2), w.retries == 0 && s.oneIn(4)
	switch {
	case w.kind == "gates":
		w.gates++
	case w.kind == "agents":
		w.agents = []string{"reviewer", "explorer", "coder"}[s.roll(3):]
		w.parallel, w.required = s.oneIn(2), s.roll(len(w.agents)+1)
	case w.kind == "workflow" && len(s.flows) > 0:
		w.callee = pick(s.dice, s.flows...)
	case w.kind == "workflow":
		w.kind = "run"
	}
	if w.forEach = s.oneIn(3); w.forEach {
		w.concurrency, w.required = 1+s.roll(3), s.roll(4)
	}
	return w
}

// GoString is what rapid prints of a scenario that fails.
func (s *scenario) GoString() (text string) {
	for _, f := range s.flows {
		text += "\n" + f.name + "\n" + f.text()
	}
	return text
}

func (f *flow) text() string {
	text := "---\nparams: {flag: {type: bool}, list: {type: list}, passes: {type: int}}\nstages:\n"
	for i, n := range f.nodes {
		text += "  - " + n.text(slices.Equal(n.after, f.nodes[max(i-1, 0):i])) + "\n"
	}
	if f.isolated {
		text += "isolation: worktree\n"
	}
	if f.outputs {
		text += "outputs: {flag: '{{ params.flag }}'}\n"
	}
	var handoffs []string
	for _, h := range f.handoffs {
		to := "webhook: 'http://127.0.0.1/never-sent', name: hook"
		if h.callee != nil {
			to = "workflow: " + h.callee.name
		}
		handoffs = append(handoffs, fmt.Sprintf("{on: %s, %s}", h.on, to))
	}
	if len(handoffs) > 0 {
		text += "handoff: " + list(handoffs) + "\n"
	}
	return text + "---\nDo the work.\n"
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// fields is a YAML map being written.
type fields []string

func (f *fields) add(wanted bool, key string, value any) {
	if wanted {
		*f = append(*f, fmt.Sprint(key, ": ", value))
	}
}

func (f fields) String() string { return "{" + strings.Join(f, ", ") + "}" }

func (n *node) text(followsTheOneAbove bool) string {
	var after []string
	for _, before := range n.after {
		after = append(after, before.name)
	}
	f := fields{"name: " + n.name}
	f.add(!followsTheOneAbove, "after", list(after))
	f.add(n.kind == "run", "run", "work")
	f.add(n.kind == "set", "set", "{key: 1}")
	f.add(n.kind == "ask", "ask", "Ready")
	f.add(n.kind == "agents", "agents", list(n.agents))
	if n.callee != nil {
		f.add(true, "workflow", n.callee.name)
	}
	f.add(n.gates > 0, "gates", list([]string{"{run: one}", "{run: two}", "{run: three}"}[:n.gates]))
	f.add(n.when, "when", "params.flag")
	f.add(n.always, "always", true)
	f.add(n.once, "once", true)
	f.add(n.parallel, "parallel", true)
	f.add(n.forEach, "forEach", "params.list")
	f.add(n.forEach, "concurrency", n.concurrency)
	f.add(n.required > 0, "workers_required", n.required)
	f.add(n.retries > 0, "retries", n.retries)
	f.add(len(n.onSuccess) > 0, "onSuccess", rulesText(n.onSuccess))
	f.add(len(n.onFailure) > 0, "onFailure", rulesText(n.onFailure))
	return f.String()
}

func rulesText(rules []*rule) string {
	var texts []string
	for _, r := range rules {
		f := fields{"to: " + r.to}
		if r.target != nil {
			f = fields{"to: " + r.target.name}
		}
		f.add(r.when, "when", "params.flag")
		f.add(r.computed, "maxPasses", "'{{ params.passes }}'")
		f.add(r.maxPasses > 0 && !r.computed, "maxPasses", r.maxPasses)
		texts = append(texts, f.String())
	}
	return list(texts)
}
