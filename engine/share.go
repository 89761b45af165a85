package engine

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// minShare keeps a share above 0, which would mean no limit.
const minShare = 1e-6

// spends reports whether a task that is being admitted needs a share. One that comes back to merge has had its own.
func (t *Task) spends() bool { return t.Step.Role != nil && (t.turn == nil || !t.turn.arrived) }

// parts returns an equal part of an Account's dollars, if these tasks begin too, and what there is for each of them.
// A provider may tell its cost only when its turn ends, so each agent's share is set aside as it begins.
func (d *driver) parts(a Account, beginning []*Task) (fair, available float64) {
	var unspent []float64
	for t, w := range d.watched {
		if t.Step.Role != nil && !w.waiting && a.covers(t) {
			unspent = append(unspent, max(t.MaxCostUSD-cmp.Or(t.spent.Load(), new(machine.Usage)).CostUSD, 0))
		}
	}
	left := max(a.Budget.USD-d.spent(a).CostUSD, minShare)
	free, agents := left, 0
	slices.Sort(unspent) // so that a replay rounds alike
	for _, amount := range unspent {
		free -= amount
	}
	for _, t := range beginning {
		if t.spends() && a.covers(t) {
			agents++
		}
	}
	return left / float64(len(unspent)+agents), free / float64(agents)
}

// mustSave reports whether one more task must wait for an agent to end, as its share would be under half of a fair one.
func (d *driver) mustSave(t *Task, beginning []*Task) bool {
	for a := range d.accounts(t) {
		if a.Budget.USD > 0 && t.spends() {
			if fair, available := d.parts(a, append(slices.Clip(beginning), t)); available < fair/2 {
				return true
			}
		}
	}
	return false
}

// share sets what each agent about to begin may cost.
func (d *driver) share(beginning []*Task) {
	for _, t := range beginning {
		for a := range d.accounts(t) {
			if a.Budget.USD > 0 && t.spends() {
				fair, available := d.parts(a, beginning)
				t.MaxCostUSD = max(min(fair, available, cmp.Or(t.MaxCostUSD, fair)), minShare)
			}
		}
	}
}
