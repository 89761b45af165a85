package machine_test

import (
	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
)

// dice makes even choices, where rapid's own numbers lean to small ones. They shrink to 0 and false.
type dice struct{ t *rapid.T }

var coin = rapid.Bool()

func (d dice) roll(sides int) (n int) {
	for reach := 1; reach < 4*sides; reach *= 2 {
		if n *= 2; coin.Draw(d.t, "") {
			n++
		}
	}
	return n % sides
}

func (d dice) oneIn(n int) bool { return d.roll(n) == n-1 }

func pick[T any](d dice, choices ...T) T { return choices[d.roll(len(choices))] }

// A verdict is the value of an expression.
type verdict int

const (
	yes verdict = iota
	no
	broken
)

// An answer is the reply to one command, with what the model knew as it asked.
type answer struct {
	verdict   verdict
	items     int
	maxPasses int

	outcome
	edits  bool // the step changes the tree
	unsafe bool // it may not be repeated without leave
	node   *node
	from   string
}

// A turn is how a stage settled or went round a loop.
type turn struct {
	status, reason string
	visits         int
}

// A world makes up the answers that the model asks for, and keeps them for the
// machine, which must ask for the same ones and no others.
type world struct {
	dice
	tree   int
	script map[machine.Command][]answer
	turns  map[machine.Address][]turn // by path and stage
	cases  map[string]bool
}

// saw notes a case, so that a test can show that the scenarios reach it.
func (w *world) saw(what string) { w.cases[what] = true }

func (w *world) sawIf(happened bool, what string) {
	if happened {
		w.saw(what)
	}
}

func (w *world) record(path, stage string, t turn) {
	at := machine.Address{Path: path, Stage: stage}
	w.turns[at] = append(w.turns[at], t)
	w.saw(t.status + ":" + t.reason)
}

func (w *world) write(kind machine.CommandKind, at machine.Address, a answer) answer {
	command := machine.Command{Kind: kind, At: at}
	w.script[command] = append(w.script[command], a)
	w.sawIf(a.verdict == broken || a.fault, "a fault in "+string(kind))
	return a
}

func (w *world) evaluate(canBeFalse bool) verdict {
	switch {
	case w.oneIn(24):
		return broken
	case canBeFalse && w.oneIn(2):
		return no
	}
	return yes
}

func (w *world) enter(at machine.Address, n *node) verdict {
	if !n.when && !n.forEach {
		return yes
	}
	a := answer{verdict: w.evaluate(n.when)}
	if n.forEach {
		a.items = w.roll(5)
	}
	return w.write(machine.Enter, at, a).verdict
}

func (w *world) items(at machine.Address) int {
	entries := w.script[machine.Command{Kind: machine.Enter, At: at}]
	return entries[len(entries)-1].items
}

func (w *world) match(at machine.Address, r *rule) verdict {
	if !r.when && !r.computed {
		return yes
	}
	return w.write(machine.Match, at, answer{verdict: w.evaluate(r.when), maxPasses: r.maxPasses}).verdict
}

func (w *world) conclude(path string) verdict {
	return w.write(machine.Conclude, machine.Address{Path: path}, answer{verdict: w.evaluate(false)}).verdict
}

func (w *world) start(at machine.Address, n *node, from string, unsafe, mayEdit bool) outcome {
	a := answer{node: n, from: from, unsafe: unsafe}
	gate, odds := at.Step >= n.workers(), 12
	if len(n.onFailure) > 0 || n.retries > 0 || n.required > 0 {
		odds = 2 // a failure that nothing handles leaves little to run
	}
	switch {
	case w.oneIn(64):
		a.outcome = outcome{"error", true}
	case n.callee != nil && !gate, !w.oneIn(odds):
	case gate:
		a.reason = "gate"
	default:
		a.reason = pick(w.dice, "exit", "timeout")
	}
	if a.edits = mayEdit && !gate && w.oneIn(3); a.edits {
		w.tree++
	}
	return w.write(machine.Start, at, a).outcome
}
