package stages

import (
	"context"
	"errors"
	"os"

	"github.com/fleet/fleet/internal/sandbox"
)

// ForgetCheckout is for a run that goes on in another clone, before any step is recovered. How that differs
// from the one that its steps were at work in is not their doing, but for uncommitted changes to protected files.
// Its worktrees are still held to their own files.
func (x *Executor) ForgetCheckout(ctx context.Context) error {
	err := errors.Join(x.Workspace.Excuse(ctx), sandbox.Forget(x.StateDir, false))
	spaces, _ := os.ReadDir(x.spaceState("")) // there may be none
	for _, space := range spaces {
		err = errors.Join(err, sandbox.Forget(x.spaceState(space.Name()), true))
	}
	return err
}
