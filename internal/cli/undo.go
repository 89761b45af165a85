package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/workspace"
)

type undoCmd struct {
	runArg `embed:""`
	Redo   bool `help:"Bring back the changes that undo took out."`
}

type undoReport struct {
	Run       string   `json:"run"`
	Workspace string   `json:"workspace"`
	Changed   []string `json:"changed"`
	Conflicts []string `json:"conflicts"`
	Reverse   string   `json:"reverse,omitempty"` // the command that takes this back
}

func (c *undoCmd) Run(a *app) error {
	r, err := a.host.LoadPast(c.ID)
	if err != nil {
		return err
	}
	verb, reverse := "undo", "fleet undo "+r.ID+" --redo"
	if c.Redo {
		verb, reverse = "redo", "fleet undo "+r.ID
	}
	changed, err := r.Undo(a.ctx, c.Redo, func(note string) { a.notef("%s", note) })
	report := undoReport{Run: r.ID, Workspace: r.WorksIn(), Changed: append([]string{}, changed...), Conflicts: []string{}}
	var failure error
	switch conflict, conflicts := errors.AsType[workspace.ConflictError](err); {
	case conflicts:
		report.Conflicts = conflict.Paths
		failure = fmt.Errorf("cannot %s run %s, so nothing was changed; edits made since conflict with it in:\n  %s", verb, r.ID, strings.Join(conflict.Paths, "\n  "))
	case errors.Is(err, workspace.ErrNotUndone):
		return usagef("there is nothing to redo: run %s has not been undone", r.ID)
	case errors.Is(err, workspace.ErrUndone):
		report.Reverse = reverse
		a.notef("there is nothing to undo: run %s has been undone already\nto take that back: %s", r.ID, reverse)
	case err != nil:
		return err
	case len(changed) == 0:
		a.notef("there is nothing to %s in %s", verb, report.Workspace)
	default:
		report.Reverse = reverse
		a.notef("%s of run %s changed %s in %s\nto take that back: %s", verb, r.ID, progress.Count(len(changed), "file"), report.Workspace, reverse)
	}
	if a.wantsJSON() {
		return errors.Join(a.printJSON(report), failure)
	}
	for _, path := range changed {
		a.printf("%s", path)
	}
	return failure
}
