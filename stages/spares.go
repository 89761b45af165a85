package stages

import (
	"context"
	"sync"

	"github.com/fleet/fleet/internal/worktree"
)

// spares are what is left of the worktrees of agents whose work is merged. Without
// them each agent's worktree would write again all that those before it had added.
type spares struct {
	sync.Mutex
	wanted bool
	idle   []spare
}

// A spare has the Executor that last read its files.
type spare struct {
	*worktree.Spare
	last *Executor
}

// KeepSpares has agents' worktrees made from the files of earlier ones, until drop is called. No step may be running at either call.
func (x *Executor) KeepSpares() (drop func() error) {
	r, err := x.repo()
	if x.spares.wanted = err == nil; err != nil {
		return func() error { return nil } // there will be no worktree
	}
	return func() error { return r.DropSpares(x.Run) }
}

// retire removes an agent's worktree, whose work is in the Space for good.
func (x trip) retire(ctx context.Context) error {
	r, err := x.repo()
	if err != nil || !x.spares.wanted {
		return x.remove(ctx)
	}
	files, err := r.Retire(ctx, x.Name, x.Run)
	if files != nil {
		x.spares.Lock()
		defer x.spares.Unlock()
		x.spares.idle = append(x.spares.idle, spare{files, x.own()})
	}
	return err
}

// takeSpare returns nil if there is none.
func (x *Executor) takeSpare(ctx context.Context, r worktree.Repo) *worktree.Spare {
	x.spares.Lock()
	defer x.spares.Unlock()
	if len(x.spares.idle) == 0 {
		return nil
	}
	s := x.spares.idle[0]
	x.spares.idle = x.spares.idle[1:]
	s.Snapshot = func(w worktree.Worktree) (string, error) {
		next := x.in(spaceAt(r, w))
		next.checkout.Inherit(s.last.checkout)
		next.Workspace.Inherit(s.last.Workspace)
		return next.current(ctx)
	}
	return s.Spare
}
