package intake

import (
	"maps"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
)

// Claimant names the step that holds claims. Every attempt of a visit shares them.
func Claimant(at machine.Address) string {
	at.Attempt = 0
	return at.String()
}

// A Ledger follows a machine through a run's events, to say what became of the run's items.
type Ledger struct {
	m      *machine.Machine
	values value.Decoder
	starts map[string]start // by Claimant
	// visits keeps those of forEach stages, which the machine completes and then drops.
	visits map[*plan.Stage][]*machine.Visit
	seen   map[*machine.Visit]bool
}

type start struct {
	stage  *plan.Stage
	inputs value.Value
}

// NewLedger returns the ledger of a machine that has had no events.
func NewLedger(m *machine.Machine, blobs value.Blobs) *Ledger {
	return &Ledger{m, value.Decoder{Blobs: blobs}, map[string]start{}, map[*plan.Stage][]*machine.Visit{}, map[*machine.Visit]bool{}}
}

// Observe must see each event just before the machine does.
func (l *Ledger) Observe(e machine.Event) {
	place := l.m.Locate(e.Address)
	if place.Step == nil {
		return
	}
	if place.Planned().Kind == plan.Intake && place.Step.Phase == machine.StepQueued { // a fork's may finish without a start
		l.starts[Claimant(e.Address)] = start{place.Plan, e.Inputs}
	}
	if visit := place.Stage.Visit; place.Plan.ForEach != nil && !l.seen[visit] {
		l.seen[visit], l.visits[place.Plan] = true, append(l.visits[place.Plan], visit)
	}
}

// Settle returns the items that an ended run held, each now done or free.
func (l *Ledger) Settle(held []journal.Item) (settled []journal.Item, err error) {
	type batch struct {
		stage  *plan.Stage
		source string
	}
	batches := map[batch][]journal.Item{}
	for _, item := range held {
		b := batch{l.starts[item.Step].stage, item.Source}
		batches[b] = append(batches[b], item)
	}
	fanOuts := l.m.Plan.FanOuts()
	for b, items := range batches {
		others := func(f plan.FanOut) bool { return f.Of != nil && f.Of != b.stage }
		if err := l.settle(items, slices.DeleteFunc(slices.Clone(fanOuts), others)); err != nil {
			return nil, err
		}
		settled = append(settled, items...)
	}
	return settled, nil
}

// settle judges the items that one stage claimed from one source.
func (l *Ledger) settle(items []journal.Item, fanOuts []plan.FanOut) error {
	listed := l.starts[items[0].Step]
	inputs, err := l.values.Decode(listed.inputs)
	if err != nil {
		return err
	}
	rules := Rules{listed.stage.Steps[0], plan.InputsOf(inputs).With}
	decided, done, failed := false, map[string]bool{}, map[string]bool{}
	for _, f := range fanOuts {
		results, err := l.results(f.Stage, rules)
		if err != nil {
			return err
		}
		over := f.Of != nil
		for _, item := range items {
			result, got := results[item.Key]
			over = over || got
			done[item.Key] = done[item.Key] || !decided && result != nil && result.OK()
			failed[item.Key] = failed[item.Key] || result != nil && !result.OK()
		}
		decided = decided || over
	}
	for i, item := range items {
		if items[i].State = journal.Free; done[item.Key] {
			items[i].State = journal.Done
		} else if failed[item.Key] {
			items[i].Failures++
		}
	}
	return nil
}

// results gives how a stage last ended on each key that it got; nil if it did not end.
func (l *Ledger) results(stage *plan.Stage, rules Rules) (map[string]*machine.Result, error) {
	results := map[string]*machine.Result{}
	for _, visit := range l.visits[stage] {
		inVisit := map[string]*machine.Result{}
		for i, stored := range visit.Items {
			item, err := l.values.Decode(stored)
			if err != nil {
				return nil, err
			}
			key, err := rules.key(item)
			if err != nil {
				continue // it is no item of this intake
			}
			if earlier, again := inVisit[key]; again && (earlier == nil || !earlier.OK()) {
				continue // of several parts of one item, each must succeed
			}
			if inVisit[key] = nil; i < len(visit.Units) {
				inVisit[key] = visit.Units[i].Result
			}
		}
		maps.Copy(results, inVisit)
	}
	return results, nil
}
