package runs

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/workspace"
)

// checkFiles refuses to go on in files that are not those that the run's results came from.
func (r *Run) checkFiles(ctx context.Context, w Watcher) error {
	if err := r.checkBranch(); err != nil {
		return err
	} else if err := r.checkNotUndone(); err != nil {
		return err
	}
	return r.reconcile(ctx, w)
}

// reconcile looks for a restored run's changes in its checkout, which may be a fresh clone, and refuses one that lacks them.
// A worktree comes back with its own.
func (r *Run) reconcile(ctx context.Context, w Watcher) error {
	var checkout engine.Space
	if r.Apart || r.Space() != checkout {
		return nil
	}
	files := r.files(checkout)
	if !files.Restored() {
		return nil
	}
	p, err := r.host.LoadPast(r.ID)
	if err != nil {
		return err
	}
	changes := workspace.Changes{Except: r.Printed}
	for _, stretch := range p.history.Stretches(checkout) {
		if stretch.To != "" { // what was in flight is repeated
			changes.Spans = append(changes.Spans, stretch.Span)
		}
	}
	edited, err := files.Reconcile(ctx, changes)
	if err != nil {
		return Usage(fmt.Errorf("cannot tell whether the changes of run %s are in its checkout; if that was cloned after the restore, restore again: %w", r.ID, err))
	} else if len(edited) > 0 {
		w.Note(fmt.Sprintf("these have other edits where the run made its own, which `fleet diff %s` shows: %s", r.ID, strings.Join(edited, ", ")))
	}
	return r.checkNotUndone()
}
