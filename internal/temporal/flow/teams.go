package flow

import (
	"maps"
	"slices"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
)

// A team is the steps that share a worker and its checkouts: those of one item
// of a forEach over a workflow, of one agent that is Apart, with its gates if it is tentative, or else of the run.
type team struct {
	Owner  machine.Address `json:",omitzero"`
	Worker string          `json:",omitempty"` // "" until one has taken a step
	Slots  map[string]int  // by the branch of their Space

	Draft  *draft `json:",omitempty"`
	Worked *Done  `json:",omitempty"` // its agent's result, until the draft's turn is over
}

// teamOf returns the team of an order that is out.
func (r *run) teamOf(o *engine.Order) *team {
	var owner machine.Address
	for _, call := range o.Callers {
		if v := r.m.Locate(call).Stage.Visit; v.Concurrency > 1 && len(v.Items) > 1 {
			owner = call
		}
	}
	if o.Apart || o.Tentative {
		owner = o.At
	}
	if owner = unattempted(owner); o.Tentative {
		owner.Step = 0
	}
	name := owner.String()
	if r.Teams[name] == nil {
		r.disband()
		r.Teams[name] = &team{Owner: owner, Slots: map[string]int{}}
	}
	return r.Teams[name]
}

func unattempted(at machine.Address) machine.Address {
	at.Attempt = 0
	return at
}

// disband frees the slots of the teams whose work is over.
func (r *run) disband() {
	for name, t := range r.Teams {
		if name == "" || r.atWork(t.Owner) {
			continue
		}
		if delete(r.Teams, name); t.Draft == nil {
			r.FreeSlots = slices.AppendSeq(r.FreeSlots, maps.Values(t.Slots))
		}
	}
	slices.Sort(r.FreeSlots)
}

func (r *run) atWork(at machine.Address) bool {
	stage, unit := r.m.Locate(at).Stage, max(at.Item-1, 0)
	return stage != nil && stage.Visit != nil && stage.Visits == at.Visit && unit < len(stage.Visit.Units) && stage.Visit.Units[unit].Result == nil
}

// slot returns a team's checkout of a Space. Slots are used again, so that a
// worker holds no more checkouts than there are teams at once.
func (r *run) slot(t *team, space engine.Space) int {
	if t.Slots[space.Branch] == 0 && len(r.FreeSlots) > 0 {
		t.Slots[space.Branch], r.FreeSlots = r.FreeSlots[0], r.FreeSlots[1:]
	} else if t.Slots[space.Branch] == 0 {
		r.LastSlot++
		t.Slots[space.Branch] = r.LastSlot
	}
	return t.Slots[space.Branch]
}

// retire gives up, for good, a slot that may hold work which the run has not accepted.
func (t *team) retire(slot int) {
	maps.DeleteFunc(t.Slots, func(_ string, s int) bool { return s == slot })
}
