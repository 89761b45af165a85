package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

// maxArchive bounds the steps' details and diffs in an Archive together.
const maxArchive = 64 << 20

// An Archive is a run for a viewer that has no server.
type Archive struct {
	Film  Film                       `json:"film"`
	Steps map[string]json.RawMessage `json:"steps"` // each a Detail, by address
	Diffs map[string]json.RawMessage `json:"diffs"` // each a Diff, by STAGE@VISIT, and the run's at ""
	// Partial says that the limit was reached, so later steps have no details.
	Partial bool `json:"partial"`

	size int
}

// NewArchive reads all of a run.
func NewArchive(ctx context.Context, host *runs.Host, name string) (*Archive, error) {
	r, err := Open(host, name)
	if err != nil {
		return nil, err
	}
	a := &Archive{Steps: map[string]json.RawMessage{}, Diffs: map[string]json.RawMessage{}}
	if a.Film, err = r.Film(); err != nil {
		return nil, err
	}
	past, err := host.LoadPast(r.run.ID)
	if err != nil {
		return nil, err
	}
	a.addDiff(ctx, past, "")
	for _, m := range a.Film.Moments {
		for _, state := range m.Steps {
			if a.Steps[state.At] != nil {
				continue
			} else if a.Partial = a.size > maxArchive; a.Partial {
				return a, nil
			}
			s := r.steps[state.At]
			detail, err := r.detail(s)
			if err != nil {
				return nil, err
			}
			if a.add(a.Steps, s.At, detail); s.plan.Role != nil {
				a.addDiff(ctx, past, visitOf(s.Address))
			}
		}
	}
	return a, ctx.Err()
}

// visitOf writes the number of a first visit too, as a bare name means every visit.
func visitOf(at machine.Address) string {
	return strings.TrimPrefix(fmt.Sprintf("%s/%s@%d", at.Path, at.Stage, at.Visit), "/")
}

// addDiff keeps the reason in place of a diff that cannot be made, as when the repository has gone.
func (a *Archive) addDiff(ctx context.Context, past *runs.Past, visit string) {
	if a.Diffs[visit] != nil {
		return
	}
	d, err := DiffOf(ctx, past, visit)
	if err != nil {
		d.Notes = append(d.Notes, past.Redactor().String(err.Error()))
	}
	a.add(a.Diffs, visit, d)
}

func (a *Archive) add(to map[string]json.RawMessage, key string, part any) {
	to[key], _ = json.Marshal(part) // data in normal form always encodes
	a.size += len(to[key])
}
