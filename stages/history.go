package stages

import (
	"context"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/workspace"
)

// An Origin is the commit and the snapshot that a fork's worktree is made from.
type Origin struct{ Commit, Tree string }

// forks reports whether the worktree for an address is a fork's own.
func (x *Executor) forks(stage string) bool { return stage == "" && x.Origin != Origin{} }

// WorkspaceOf returns what holds the snapshots of a Space.
func (x *Executor) WorkspaceOf(s engine.Space) *workspace.Workspace { return x.in(s).Workspace }

// Record takes a snapshot of a Space with no merge half done, and says which commit it is on.
func (x *Executor) Record(ctx context.Context, s engine.Space, name string) (tree, commit string, err error) {
	x = x.in(s)
	x.merging.Lock()
	defer x.merging.Unlock()
	if tree, err = x.Workspace.Snapshot(ctx, name); err == nil {
		_, commit, err = workspace.Find(x.Dir).Head()
	}
	return tree, commit, err
}
