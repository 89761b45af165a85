package tasks

import "slices"

// A Step is a step of a run. What it does to a board is done once, however often a crash repeats it.
type Step struct{ Run, Address string }

func (s Step) String() string { return s.Run + "/" + s.Address }

// Claim gives a run the tasks that are ready and that it can judge. They are ready again if it ends without settling them.
func (b Board) Claim(by Step, judges func(Task) bool) (List, error) {
	return b.edit(func(g *graph) ([]*record, error) {
		held := g.where(func(r *record) bool { return r.State == Running && r.ClaimedBy == by.String() })
		if len(held) > 0 {
			return held, nil
		}
		view, err := g.view()
		ready := g.where(func(r *record) bool { return view[r.ID].State == Ready && judges(r.Task) })
		for _, r := range ready {
			r.State, r.Note, r.Run, r.ClaimedBy = Running, "", by.Run, by.String()
		}
		return ready, err
	})
}

// Settle says what became of a task that a run claimed.
func (b Board) Settle(by Step, id string, state State, note string) (List, error) {
	return b.edit(func(g *graph) ([]*record, error) {
		r, err := g.find(id)
		switch {
		case err != nil:
			return nil, err
		case r.State == Running && r.Run == by.Run:
			r.State, r.Note, r.SettledBy = state, note, by.String()
		case r.SettledBy != by.String():
			return nil, refusef("this run has not claimed task %s", id)
		}
		return []*record{r}, nil
	})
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
