package replay

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/workspace"
)

const maxPatch = 1 << 20

// A Diff is what a run, or one visit to a stage, changed. Its patch is for reading, not for applying.
type Diff struct {
	Files []workspace.FileChange `json:"files"`
	Patch string                 `json:"patch"`
	Notes []string               `json:"notes,omitempty"`
}

// DiffOf returns the changes of a stage, as fleet diff names one, or for "" of the run.
func DiffOf(ctx context.Context, past *runs.Past, stage string) (Diff, error) {
	d, err := past.Diff(ctx, stage, false)
	hide := hider{past.Redactor()}
	shown := Diff{[]workspace.FileChange{}, hide.text(d.Patch), hide.texts(d.Notes)}
	for _, f := range d.Files {
		f.Path, f.From = hide.text(f.Path), hide.text(f.From)
		shown.Files = append(shown.Files, f)
	}
	if len(shown.Patch) > maxPatch {
		shown.Patch = shown.Patch[:strings.LastIndexByte(shown.Patch[:maxPatch], '\n')+1]
		shown.Notes = append(shown.Notes, fmt.Sprintf("this is the first MiB of the patch; fleet diff %s %s prints it all", past.ID, stage))
	}
	return shown, err
}
