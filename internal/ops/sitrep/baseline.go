package sitrep

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/runs"
)

// A baseline is what the next report is compared with.
type baseline struct {
	At    *time.Time                `json:"at"`
	Items []Item                    `json:"items"`
	Open  map[string]machine.Status `json:"open"`
}

// A Change is an item whose status is not as it was. From is "" for a new one, and To for one that has gone.
type Change struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	From    string `json:"from"`
	To      string `json:"to"`
	Message string `json:"message,omitempty"`
}

func baselineFile(h *runs.Host) string { return filepath.Join(h.Config.Ops.StateDir, "baseline.json") }

// readBaseline returns an empty one in place of any that cannot be read, so that everything is reported.
func readBaseline(h *runs.Host) (b baseline) {
	if text, err := os.ReadFile(baselineFile(h)); err != nil || json.Unmarshal(text, &b) != nil {
		return baseline{}
	}
	return b
}

// Remember makes the report the baseline.
func (r *Report) Remember(h *runs.Host) error {
	text, err := json.Marshal(baseline{&r.At, r.Items, r.Open})
	if err != nil {
		return err
	}
	return durable.WriteFile(baselineFile(h), text)
}

// changes pairs items of one kind and name in their order.
func changes(before, now []Item) []Change {
	type key struct{ kind, name string }
	was, found := map[key][]string{}, []Change{}
	for _, i := range before {
		was[key{i.Kind, i.Name}] = append(was[key{i.Kind, i.Name}], i.Status)
	}
	take := func(i Item) (status string) {
		if k := (key{i.Kind, i.Name}); len(was[k]) > 0 {
			status, was[k] = was[k][0], was[k][1:]
		}
		return status
	}
	for _, i := range now {
		if from := take(i); from != i.Status {
			found = append(found, Change{i.Kind, i.Name, from, i.Status, i.Message})
		}
	}
	for _, i := range before {
		if from := take(i); from != "" {
			found = append(found, Change{Kind: i.Kind, Name: i.Name, From: from})
		}
	}
	return found
}
