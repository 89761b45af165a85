package runs

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/workspace"
)

// Undo takes the run's changes out of its working tree, or with redo puts them
// back, and returns the paths that it changed. Notes go to note.
func (p *Past) Undo(ctx context.Context, redo bool, note func(string)) (paths []string, err error) {
	if err := p.Own(); errors.Is(err, journal.ErrOwned) {
		return nil, Usage(fmt.Errorf("run %s is still running; wait for it, or end it with `fleet cancel %[1]s`", p.ID))
	} else if err != nil {
		return nil, err
	}
	defer p.Close()
	if err := p.CatchUp(p.history.Observe); err != nil {
		return nil, err
	}
	space, dir := p.Space(), p.WorksIn()
	if _, err := os.Stat(dir); err != nil {
		return nil, Usage(fmt.Errorf("the workspace of run %s is gone: %w", p.ID, err))
	}
	proc.Sweep(p.ID) // an agent that outlived a crash would go on writing
	_, unlock, err := p.holdCheckout(ctx, dir, true, note, keepWaiting)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if redo {
		return p.files(space).Redo(ctx)
	}
	changes, notes, err := p.changes(ctx, space, nil)
	for _, text := range notes {
		note(text)
	}
	if err != nil || len(changes.Spans) == 0 {
		return nil, err
	}
	if paths, err = p.files(space).Undo(ctx, changes); len(paths) > 0 && p.committedSince(dir) {
		note("commits made since the run began stay as they are; what was undone in them shows as uncommitted changes")
	}
	return paths, err
}

func (p *Past) committedSince(dir string) bool {
	moments := p.history.Moments(p.Space())
	_, head, _ := workspace.Find(dir).Head()
	return len(moments) > 0 && head != moments[0].Commit
}

// checkNotUndone refuses to go on from results whose changes are no longer in the files.
func (r *Run) checkNotUndone() error {
	if r.Machine.Root() == nil || !r.files(r.Space()).Undone() {
		return nil
	}
	return Usage(fmt.Errorf("the changes of run %s were undone, or lost with its checkout; to go on with it, first bring them back with `fleet undo %[1]s --redo`", r.ID))
}
