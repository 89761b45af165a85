package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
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
	case b.Time > 0 && t.Step.IsProcess() && t.Step.Kind != plan.CommitWorktree && d.clock.elapsed >= b.Time:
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

// share returns what each agent about to begin may cost: an equal part, with
// those already running, of what is left. A provider may tell its cost only
// when its turn ends, too late for the driver to stop it.
func (d *driver) share(beginning []*Task) float64 {
	if d.Budget.USD == 0 {
		return 0
	}
	agents := map[*Task]bool{}
	for _, t := range slices.AppendSeq(slices.Clone(beginning), maps.Keys(d.watched)) {
		if t.Step.Role != nil {
			agents[t] = true
		}
	}
	return max(d.Budget.USD-d.spent().CostUSD, minShare) / float64(max(len(agents), 1))
}
