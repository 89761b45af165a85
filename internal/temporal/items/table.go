package items

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/internal/journal"
)

const (
	itemsWorkflow = "fleet-items"
	// overhead is about what an entry takes beside its texts.
	overhead = 70
)

// An entry is a journal.Item with all its fields in JSON.
type entry struct {
	Source, Key, State string
	Failures           int `json:",omitempty"`
	Run                string
	Step               string `json:",omitempty"`
}

type id struct{ source, key string }

func (e entry) id() id    { return id{e.Source, e.Key} }
func (e entry) size() int { return len(e.Source) + len(e.Key) + len(e.Run) + len(e.Step) + overhead }

// isHeldBy reports whether the step that another entry names holds the item.
func (e entry) isHeldBy(step entry) bool {
	return e.State == journal.Claimed && e.Run == step.Run && e.Step == step.Step
}

// isOpenTo reports whether a step may have the item. The zero entry is one that nothing is known of.
func (e entry) isOpenTo(step entry, maxFailures int) bool {
	return e.State == "" || e.State == journal.Free && e.Failures < maxFailures || e.isHeldBy(step)
}

// A change does what journal's methods of these names do. Making it twice does nothing more.
type change struct {
	Claim, Settle, Forget []entry `json:",omitempty"`
	MaxFailures           int     `json:",omitempty"`
}

// A table is the items that are claimed, are done, or have failed.
type table []entry

func (t table) places() map[id]int {
	places := make(map[id]int, len(t))
	for i, e := range t {
		places[e.id()] = i
	}
	return places
}

// after returns the table with a change made, and the keys that it claimed.
func (t table) after(c change) (_ table, claimed []string, err error) {
	t = slices.Clone(t)
	places := t.places()
	for _, e := range c.Claim {
		if _, known := places[e.id()]; !known {
			places[e.id()], t = len(t), append(t, entry{})
		}
		if now := &t[places[e.id()]]; now.isOpenTo(e, c.MaxFailures) {
			e.State, e.Failures = journal.Claimed, now.Failures
			*now, claimed = e, append(claimed, e.Key)
		}
	}
	for _, e := range c.Settle {
		if i, known := places[e.id()]; known && t[i].isHeldBy(e) {
			e.Step = ""
			t[i] = e
		}
	}
	for _, e := range c.Forget {
		if i, known := places[e.id()]; known && t[i].State != journal.Claimed {
			t[i] = entry{State: journal.Free}
		}
	}
	t = slices.DeleteFunc(t, func(e entry) bool { return e.State == journal.Free && e.Failures == 0 })
	size := 0
	for _, e := range t {
		size += e.size()
	}
	if len(claimed) > 0 && size > maxBytes {
		return nil, nil, fmt.Errorf("%d work items are past the limit of %d KiB for a project on Temporal; give the intake a limit, or use fleet items reset", len(t), maxBytes>>10)
	}
	return t, claimed, nil
}
