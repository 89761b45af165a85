package tasks

import (
	"slices"

	"github.com/fleet/fleet/internal/journal"
)

// A Step is a step of a run. What it does to a board is done once, however often a crash repeats it.
type Step struct{ Run, Address string }

func (s Step) String() string { return s.Run + "/" + s.Address }

// A Judge is how a run tells that tasks are done.
type Judge struct {
	Off     bool     // it runs no gates
	Loaded  []string // the gates that it can run
	Default string   // the gate of a task that has none, if the project has one
}

// Lacks returns the gates of a task that the run would need and cannot run.
func (j Judge) Lacks(t Task) []string {
	return slices.DeleteFunc(slices.Clone(t.HeldTo(j.Default).Gates), func(gate string) bool { return j.Off || slices.Contains(j.Loaded, gate) })
}

// Claim gives a run the tasks that are ready and that it can judge. They are ready again if it ends without settling them.
func (b Board) Claim(by Step, j Judge) (List, error) {
	return b.edit(func(g *graph) ([]*record, error) {
		held := g.where(func(r *record) bool { return r.State == Running && r.ClaimedBy == by.String() })
		if len(held) > 0 {
			return held, nil
		}
		view, err := g.view()
		ready := g.where(func(r *record) bool { return view[r.ID].State == Ready && len(j.Lacks(r.Task)) == 0 })
		for _, r := range ready {
			r.Task = r.HeldTo(j.Default)
			r.State, r.Note, r.Run, r.ClaimedBy = Running, "", by.Run, by.String()
		}
		return ready, err
	})
}

// Settle says what became of a task that a run claimed. It reads no other, so that a drain is not quadratic.
func (b Board) Settle(by Step, j Judge, id string, state State, note string) (settled List, err error) {
	err = b.Store.EditTask(b.Project, id, func(rows []journal.TaskRow) ([]journal.TaskRow, error) {
		g, err := load(rows)
		if err != nil {
			return nil, err
		}
		r, err := g.find(id)
		switch {
		case err != nil:
			return nil, err
		case r.State == Running && r.Run == by.Run:
			r.State, r.Note, r.SettledBy = state, note, by.String()
			r.Checked = state == Done && len(r.Gates) > 0 && !j.Off
		case r.SettledBy != by.String():
			return nil, refusef("this run has not claimed task %s", id)
		}
		settled = List{r.Task}
		return g.changes(), nil
	})
	return settled, err
}

// AddOnce is Add for a step.
func (b Board) AddOnce(by Step, specs ...Spec) (List, error) {
	return b.edit(func(g *graph) (added []*record, err error) {
		if added = g.where(func(r *record) bool { return r.Origin == by.String() }); len(added) > 0 {
			return added, nil
		}
		added, err = b.add(g, specs)
		for _, r := range added {
			r.Origin = by.String()
		}
		return added, err
	})
}

func (g *graph) where(holds func(*record) bool) []*record {
	return slices.DeleteFunc(slices.Clone(g.order), func(r *record) bool { return !holds(r) })
}
