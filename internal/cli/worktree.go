package cli

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/fleet/fleet/internal/runs"
)

type worktreeCmd struct {
	List    worktreeListCmd    `cmd:"" default:"1" help:"List the worktrees that fleet made here, and what keeps each."`
	Cleanup worktreeCleanupCmd `cmd:"" help:"Remove those that hold no work, with their branches."`
}

type worktreeListCmd struct{}

func (worktreeListCmd) Run(a *app) error { return a.sweepWorktrees(runs.Sweep{}, "removable") }

type worktreeCleanupCmd struct {
	DryRun bool `help:"Say what would be removed, and remove nothing."`
}

func (c worktreeCleanupCmd) Run(a *app) error {
	if c.DryRun {
		return a.sweepWorktrees(runs.Sweep{}, "would be removed")
	}
	return a.sweepWorktrees(runs.Sweep{Remove: math.MaxInt}, "removed")
}

// sweepWorktrees prints each worktree, with unguarded as the state of those that nothing keeps.
func (a *app) sweepWorktrees(sweep runs.Sweep, unguarded string) error {
	states, err := a.host.Worktrees(a.ctx, sweep)
	switch {
	case err != nil:
	case a.wantsJSON():
		err = a.printJSON(states)
	case len(states) == 0:
		a.notef("fleet has no worktrees here")
	default:
		t := newTable(a.stdout)
		t.row("BRANCH", "RUN", "MADE", "FOLDER", "STATE")
		for _, s := range states {
			state := unguarded
			if s.Kept != "" {
				state = "kept: " + string(s.Kept)
			}
			t.row(s.Branch, s.Run, s.Made.Local().Format(time.DateTime), s.Dir, cmp.Or(s.Error, state))
		}
		t.flush()
	}
	if err == nil && slices.ContainsFunc(states, func(s runs.WorktreeState) bool { return s.Error != "" }) {
		return exitFailed
	}
	return err
}
