package tasks

import (
	"slices"
	"strings"
)

// Import adds the items that no earlier import has, and returns those. One that
// is still to do gains the tick, the gates and the order that it has been given since.
func (b Board) Import(c *Checklist) (List, error) {
	return b.edit(func(g *graph) ([]*record, error) {
		imported := map[string]*record{}
		for _, r := range g.order {
			imported[r.Origin] = r
		}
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
			r.Origin, imported[fresh[i].key] = fresh[i].key, r
		}
		titled := map[string][]string{}
		for _, item := range c.Items {
			title := strings.ToLower(item.Title)
			titled[title] = append(titled[title], imported[item.key].ID)
		}
		for _, item := range c.Items {
			r := imported[item.key]
			if r.State != Ready {
				continue
			}
			change := Change{After: slices.Clone(r.After), Gates: slices.Concat(r.Gates, item.Gates)}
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
