package tasks

import (
	"cmp"
	"slices"
)

// A Change is an update to a task. Its zero fields change nothing; an empty list that is not nil clears one.
type Change struct {
	Title, Details string
	After, Gates   []string
	// State is Done, Failed, or Ready to have the task tried again.
	State State
	Note  string
}

// Update changes tasks that no run is working on.
func (b Board) Update(c Change, ids ...string) (List, error) {
	return b.edit(func(g *graph) (changed []*record, err error) {
		for _, id := range distinct(ids) {
			r, err := g.idle(id)
			if err == nil {
				err = b.update(r, c)
			}
			if err != nil {
				return nil, err
			}
			changed = append(changed, r)
		}
		return changed, nil
	})
}

func (b Board) update(r *record, c Change) error {
	was, spec := r.Task, r.Spec
	spec.Title, spec.Details = cmp.Or(c.Title, spec.Title), cmp.Or(c.Details, spec.Details)
	if c.After != nil {
		spec.After = c.After
	}
	if c.Gates != nil {
		spec.Gates = c.Gates
	}
	if err := b.specify(r, spec); err != nil {
		return err
	}
	lost, gained := lacks(r.Gates, was.Gates), lacks(was.Gates, r.Gates)
	reworded := r.Title != was.Title || r.Details != was.Details
	switch {
	case !slices.Contains([]State{"", Ready, Done, Failed}, c.State):
		return refusef("a task can be made %s, %s or %s, and not %q", Ready, Done, Failed, c.State)
	case b.By == Agent && lost:
		return refusef("only a person may take a gate from task %s", r.ID)
	case b.By == Agent && c.State == Done && len(r.Gates) > 0 && (was.State != Done || gained || reworded):
		return refusef("task %s has gates, and is done when a run has passed them: start /loop-target", r.ID)
	case c.State == Done && b.By == Person:
		r.State, r.Note, r.Run = Done, c.Note, ""
	case c.State != "":
		r.State, r.Note = c.State, c.Note
	case was.Finished() && (gained || reworded && len(r.Gates) > 0):
		r.State, r.Note = Ready, "it changed after it was done"
	default:
		r.Note = cmp.Or(c.Note, r.Note)
	}
	r.Checked = r.Checked && r.State == Done && r.Run != ""
	r.DefaultGate = r.DefaultGate && !lost && !gained
	return nil
}

// lacks reports whether some of wanted is not in list.
func lacks(list, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(list, name) })
}
