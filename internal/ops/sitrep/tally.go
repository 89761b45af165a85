package sitrep

import "strings"

// A Tally sums up the items of one kind.
type Tally struct {
	Title  string
	Count  int
	Unwell []Item
}

// Tallies returns one for each kind that has items.
func (r *Report) Tallies() (tallies []Tally) {
	for i, item := range r.Items {
		if i == 0 || item.Kind != r.Items[i-1].Kind {
			tallies = append(tallies, Tally{Title: title(item.Kind)})
		}
		t := &tallies[len(tallies)-1]
		if t.Count++; !item.OK {
			t.Unwell = append(t.Unwell, item)
		}
	}
	return tallies
}

func title(kind string) string {
	switch kind {
	case "ci":
		return "CI"
	case "daemon":
		return "Daemon"
	}
	return strings.ToUpper(kind[:1]) + kind[1:] + "s"
}
