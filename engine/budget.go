package engine

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// An Account is a budget and what it covers: the call at Path, or for "" the run.
type Account struct {
	Path, Workflow string
	Budget         plan.Budget
}

func (a Account) covers(t *Task) bool {
	rest, within := strings.CutPrefix(t.At.Path, a.Path)
	return a.Path == "" || within && (rest == "" || rest[0] == '/')
}

// callsOver returns the Accounts of the calls with a budget that lead to a frame.
func (d *driver) callsOver(f *machine.Frame) (calls []Account, err error) {
	for ; f.Path != ""; f = d.Machine.Frames[f.Caller.Path] {
		if f.Workflow.Def.Budget == nil {
			continue
		}
		inputs, err := d.values.Decode(f.Inputs)
		if err != nil {
			return nil, err
		}
		own, err := f.Workflow.BudgetFor(plan.InputsOf(inputs).With)
		if err != nil {
			return nil, err
		}
		calls = append(calls, Account{f.Path, f.Workflow.Def.Name, own})
	}
	return calls, nil
}

// accounts yields the run's Account, and those of the calls that a task is under.
func (d *driver) accounts(t *Task) iter.Seq[Account] {
	return func(yield func(Account) bool) {
		if !yield(Account{Budget: d.Budget}) {
			return
		}
		for _, a := range t.calls {
			if a.Budget = d.Budget.Heeded(a.Budget); !yield(a) {
				return
			}
		}
	}
}

// spent returns what an Account has spent, with what running agents have reported so far.
func (d *driver) spent(a Account) machine.Usage {
	total := d.Machine.Usage
	if a.Path != "" {
		total = d.Machine.Frames[a.Path].Usage
	}
	var reported []*machine.Usage
	for t := range d.watched {
		if u := t.spent.Load(); u != nil && a.covers(t) {
			reported = append(reported, u)
		}
	}
	slices.SortFunc(reported, func(a, b *machine.Usage) int { return cmp.Compare(a.CostUSD, b.CostUSD) }) // so that a replay rounds alike
	for _, u := range reported {
		total.Add(*u)
	}
	return total
}

// LostUsage returns what a task counts as having spent, if its process was lost before it could tell.
func (t *Task) LostUsage() machine.Usage {
	if t.Step.Role == nil {
		return machine.Usage{}
	}
	return machine.Usage{AgentCalls: 1, CostUnknown: true}
}

// overBudget says why a task may not begin or go on, or returns "".
func (d *driver) overBudget(t *Task) string {
	for a := range d.accounts(t) {
		switch limit, flag := d.reached(a, t); {
		case limit == "":
		case a.Path == "":
			return fmt.Sprintf("the budget of %s is spent; give a larger %s", limit, flag)
		default:
			return fmt.Sprintf("the budget of %s for this call of %q is spent; %s replaces it, with a limit on the whole run", limit, a.Workflow, flag)
		}
	}
	return ""
}

// reached names the limit of an Account that stops a task, if one does. Money and
// tokens hold up only agents, so the gates can still pass the work that was paid for.
func (d *driver) reached(a Account, t *Task) (limit, flag string) {
	b, elapsed := a.Budget, d.clock.elapsed
	if a.Path != "" {
		elapsed -= time.Duration(d.Machine.Frames[a.Path].Began) * time.Millisecond
	}
	if b.Time > 0 && t.Step.IsProcess() && !t.Step.KeepsWork() && elapsed >= b.Time {
		return b.Time.String(), "--budget-time"
	} else if t.Step.Role == nil || b.USD == 0 && b.Tokens == 0 {
		return "", ""
	}
	switch spent := d.spent(a); {
	case b.USD > 0 && spent.CostUSD >= b.USD:
		return fmt.Sprint("$", b.USD), "--budget-usd"
	case b.Tokens > 0 && spent.InputTokens+spent.OutputTokens >= b.Tokens:
		return fmt.Sprint(b.Tokens, " tokens"), "--budget-tokens"
	}
	return "", ""
}

// afford holds a task if nothing is left of a budget.
func (d *driver) afford(t *Task) bool {
	why := d.overBudget(t)
	if why != "" {
		d.apply(machine.Event{Kind: machine.Held, Address: t.At, Inputs: t.stored, Hold: machine.Budget, Result: &machine.Result{Failure: machine.Failure{Message: why}}})
	}
	return why == ""
}

// tightest returns the least of each kind of limit that a task is under.
func (d *driver) tightest(t *Task) (b plan.Budget) {
	for a := range d.accounts(t) {
		b = b.Within(a.Budget)
	}
	return b
}
