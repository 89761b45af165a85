package stages

import (
	"context"
	"fmt"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/worktree"
)

// own returns the Executor of the agent's own worktree.
func (x trip) own() *Executor { return x.in(x.Own) }

func (x trip) remove(ctx context.Context) error {
	r, err := x.repo()
	if err != nil {
		return err
	}
	return r.Remove(ctx, x.Name)
}

// prepare makes the worktree afresh: no agent has worked in any that is there.
func (x trip) prepare(ctx context.Context) error {
	if err := x.remove(ctx); err != nil {
		return err
	}
	var outcome engine.Outcome
	if x.Own, outcome = x.branchOff(ctx, x.task, x.log, x.Name, x.At.String(), ""); !outcome.OK() {
		return ownOutcome{outcome}
	}
	r, err := x.own().repo()
	if err == nil {
		err = r.Track(ctx)
	}
	if err == nil {
		x.From, err = x.own().checkout.Snapshot(ctx, "base")
	}
	if x.Boot = files.Boot(); err == nil && x.Boot == "" {
		err = x.flush(ctx, x.From)
	}
	if err != nil {
		return err
	}
	return x.save(x.errand, working)
}

// clear removes a worktree whose work is in the Space for good.
func (x trip) clear(ctx context.Context) {
	if err := x.retire(ctx); err != nil {
		x.task.Warn(fmt.Sprint("is merged, but its worktree cannot be removed: ", err))
	}
}

// layOwn makes the worktree hold a tree, on disk.
func (x trip) layOwn(ctx context.Context, tree string) error {
	r, err := x.own().repo()
	if err != nil {
		return err
	}
	now, err := x.own().current(ctx)
	if err == nil {
		err = r.Lay(ctx, now, tree)
	}
	if err == nil {
		err = r.Track(ctx)
	}
	if err != nil {
		return err
	}
	return x.flush(ctx, tree)
}

// unsound reports whether a power cut may have emptied files in a worktree
// that the agent is to go on in. They would be merged as its edits.
func (e *errand) unsound() bool { return e.Phase == working && e.Boot != "" && e.Boot != files.Boot() }

// replace sets an unsound worktree aside, for a new one and a new conversation.
func (x trip) replace(ctx context.Context) error {
	r, err := x.repo()
	if err != nil {
		return err
	}
	aside, err := worktree.SetAside(r.TopOf(x.Own.Dir))
	if err != nil {
		return err
	}
	x.task.Warn("starts afresh, as the computer went down while it worked; what it had done is in " + aside)
	x.task.Session = ""
	return x.prepare(ctx)
}

// keep flushes a worktree that its agent has left unfinished. If that fails, it is sound only until a restart.
func (x trip) keep(ctx context.Context) {
	if now, err := x.own().current(ctx); err == nil && x.flush(ctx, now) == nil {
		_ = x.save(x.errand, x.Phase)
	}
}

// flush puts the worktree, which holds a tree, on disk.
func (x trip) flush(ctx context.Context, tree string) error {
	r, err := x.own().repo()
	if err == nil {
		err = r.Flush(ctx, tree)
	}
	if err == nil {
		x.Boot = ""
	}
	return err
}
