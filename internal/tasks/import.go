package tasks

import (
	"cmp"
	"slices"
	"strings"
)

// Import adds the items that no earlier import has, and returns those. One that
// is still to do gains the tick, the gates and the order that it has been given since.
func (b Board) Import(c *Checklist) (List, error) {
	return b.edit(func(g *graph) ([]*record, error) {
		imported := g.recognize(c)
		fresh := slices.DeleteFunc(slices.Clone(c.Items), func(item *Item) bool { return imported[item.key] != nil })
		specs := make([]Spec, len(fresh))
		for i, item := range fresh {
			specs[i] = item.Spec
			specs[i].After = nil // some may be titles
		}
		added, err := b.add(g, specs)
		if err != nil {
			return nil, err
		}
		for i, r := range added {
			imported[fresh[i].key] = r
		}
		titled := map[string][]string{}
		for _, item := range c.Items {
			title := strings.ToLower(item.Title)
			titled[title] = append(titled[title], imported[item.key].ID)
		}
		for _, item := range c.Items {
			r := imported[item.key]
			if r.File != c.File && r.File != "" && c.File != "" && r.Title != item.Title {
				return nil, refusef("there is a task %q already, from %s", r.ID, r.File)
			}
			if r.Origin, r.File, r.Under = item.key, cmp.Or(c.File, r.File), item.under; r.State != Ready {
				continue
			}
			change := Change{After: slices.Clone(r.After), Gates: slices.Concat(r.Gates, item.Gates)}
			if item.ID != "" {
				change.Title, change.Details = item.Title, item.Details
			}
			for _, before := range item.waits {
				change.After = append(change.After, imported[before.key].ID)
			}
			for _, name := range item.After {
				if ids := titled[strings.ToLower(name)]; g.byID[name] == nil && ids != nil {
					change.After = append(change.After, ids...)
				} else {
					change.After = append(change.After, name)
				}
			}
			if item.Ticked && (b.By == Person || len(change.Gates) == 0) {
				change.State, change.Note = Done, "it was ticked in a checklist"
			}
			if err := b.update(r, change); err != nil {
				return nil, err
			}
		}
		return added, nil
	})
}

// recognize returns the tasks that earlier imports added, by their items' keys. That includes those
// whose heading has been renamed. A finished one counts only if all its neighbours are still there:
// otherwise this may be new work under an old title, which must not be taken for done.
func (g *graph) recognize(c *Checklist) map[string]*record {
	known, keys, places, titles := map[string]*record{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, item := range c.Items {
		keys[item.key], places[item.under], titles[item.Title] = true, true, true
	}
	var strays []*record
	thinned := map[string]bool{}
	for _, r := range g.order {
		if known[r.Origin] = r; c.File != "" && r.File == c.File && !keys[r.Origin] && !places[r.Under] {
			strays, thinned[r.Under] = append(strays, r), thinned[r.Under] || !titles[r.Title]
		}
	}
	moved := map[string][]*record{}
	for _, r := range strays {
		if !r.Finished() || !thinned[r.Under] {
			moved[r.Title] = append(moved[r.Title], r)
		}
	}
	for _, item := range c.Items {
		if same := moved[item.Title]; known[item.key] == nil && item.ID == "" && len(same) > 0 {
			known[item.key], moved[item.Title] = same[0], same[1:]
		}
	}
	return known
}
