package runs

import (
	"cmp"
	"fmt"
	"os"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/workspace"
)

// Space returns the worktree of an isolated run. It is zero for any other, and until it is ready.
func (r *Run) Space() (space engine.Space) {
	if root := r.Machine.Root(); root != nil {
		space, _ = engine.SpaceOf(r.Machine, root, r.Run) // a step that needs it says why there is none
	}
	return space
}

// checkBranch refuses a workspace that is gone, or is on another branch than the
// run began on. For an isolated run, that is its worktree.
func (r *Run) checkBranch() error {
	space := r.Space()
	dir, began := cmp.Or(space.Dir, r.Workspace), cmp.Or(space.Branch, r.Branch)
	if _, err := os.Stat(dir); err != nil {
		return Usage(fmt.Errorf("the workspace of run %s is gone: %w", r.ID, err))
	}
	moved, err := movedOff(dir, began)
	if moved == "" || r.Machine.Plan.Root.Open != nil && space.Dir == "" {
		return err
	}
	return Usage(fmt.Errorf("run %s %s; switch back first", r.ID, moved))
}

// movedOff says how a folder has left the branch that a run began on, or returns "".
func movedOff(dir, began string) (string, error) {
	branch, _, err := workspace.Find(dir).Head()
	if err != nil || branch == began {
		return "", err
	}
	return fmt.Sprintf("began on %s, but %s is now on %s", describeBranch(began), dir, describeBranch(branch)), nil
}

func describeBranch(name string) string {
	if name == "" {
		return "no branch"
	}
	return "branch " + name
}
