package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// minShare keeps a share above 0, which would mean no limit.
const minShare = 1e-6

// spent returns what the run has spent, with what running agents have reported so far.
func (d *driver) spent() machine.Usage {
	total := d.Machine.Usage
	for t := range d.watched {
		if u := t.spent.Load(); u != nil {
			total.Add(*u)
		}
	}
	return total
}

// overBudget says why a task may not begin or go on, or returns "". Money and
// tokens hold up only agents, so the gates can still pass the work that was paid for.
func (d *driver) overBudget(t *Task, spent machine.Usage) string {
	switch b, tokens := d.Budget, spent.InputTokens+spent.OutputTokens; {
	case b.Time > 0 && t.Step.IsProcess() && !t.Step.KeepsWork() && d.clock.elapsed >= b.Time:
		return fmt.Sprintf("the budget of %v is spent; give a larger --budget-time", b.Time)
	case t.Step.Role == nil:
	case b.USD > 0 && spent.CostUSD >= b.USD:
		return fmt.Sprintf("the budget of $%v is spent; give a larger --budget-usd", b.USD)
	case b.Tokens > 0 && tokens >= b.Tokens:
		return fmt.Sprintf("the budget of %d tokens is spent; give a larger --budget-tokens", b.Tokens)
	}
	return ""
}

// afford holds a task if nothing is left of the budget.
func (d *driver) afford(t *Task) bool {
	spent := d.Machine.Usage
	if t.Step.Role != nil {
		spent = d.spent()
	}
	if why := d.overBudget(t, spent); why != "" {
		d.apply(machine.Event{Kind: machine.Held, Address: t.At, Inputs: t.stored, Hold: machine.Budget, Result: &machine.Result{Failure: machine.Failure{Message: why}}})
		return false
	}
	return true
}

// A purse is how a budget in dollars stands among the agents at work. A provider may
// tell its cost only when its turn ends, so each agent's share is set aside as it begins.
type purse struct {
	left, free float64 // not yet spent; nor set aside
	holders    int
}

func (d *driver) purse() purse {
	var unspent []float64
	for t, w := range d.watched {
		if t.Step.Role != nil && !w.waiting {
			unspent = append(unspent, max(t.MaxCostUSD-cmp.Or(t.spent.Load(), new(machine.Usage)).CostUSD, 0))
		}
	}
	p := purse{left: max(d.Budget.USD-d.spent().CostUSD, minShare), holders: len(unspent)}
	p.free = p.left
	slices.Sort(unspent) // so that a replay rounds alike
	for _, amount := range unspent {
		p.free -= amount
	}
	return p
}

// parts returns an equal part of what is left, if so many more agents begin, and what there is for each of them.
func (p purse) parts(agents int) (fair, available float64) {
	return p.left / float64(p.holders+agents), p.free / float64(agents)
}

// spends reports whether a task that is being admitted needs a share. One that comes back to merge has had its own.
func (t *Task) spends() bool { return t.Step.Role != nil && (t.turn == nil || !t.turn.arrived) }

func spenders(tasks []*Task) (n int) {
	for _, t := range tasks {
		if t.spends() {
			n++
		}
	}
	return n
}

// mustSave reports whether one more agent must wait for another to end, as its share would be under half of a fair one.
func (d *driver) mustSave(beginning []*Task) bool {
	if d.Budget.USD == 0 {
		return false
	}
	fair, available := d.purse().parts(spenders(beginning) + 1)
	return available < fair/2
}

// share returns what each agent about to begin may cost.
func (d *driver) share(beginning []*Task) float64 {
	if d.Budget.USD == 0 {
		return 0
	}
	fair, available := d.purse().parts(max(spenders(beginning), 1))
	return max(min(fair, available), minShare)
}
