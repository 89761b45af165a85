package backup

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// putBack gives the nth repository of a backup what it lacks. It changes nothing that is there.
func (r *repository) putBack(ctx context.Context, home, staged string, n int, report *Report) {
	if !files.Exists(r.GitDir) {
		report.notef("%s is not there, so its runs have no snapshots or worktrees; clone the repository to that place, and restore again", r.GitDir)
		return
	}
	snapshots, branches := bundles(staged, n)
	if files.Exists(snapshots) {
		added, err := workspace.Unbundle(ctx, r.GitDir, snapshots)
		if report.fault("the snapshots are not back in "+r.GitDir, err); err == nil && added > 0 {
			report.notef("snapshots put back in %s: %d", r.GitDir, added)
		}
	}
	if len(r.Worktrees) > 0 {
		r.remakeWorktrees(ctx, home, branches, report)
	}
}

func (r *repository) remakeWorktrees(ctx context.Context, home, branches string, report *Report) {
	repo, err := worktree.At(r.Checkout)
	if report.fault("the worktrees are not back in "+r.Checkout, err); err != nil {
		return
	}
	lacking := slices.DeleteFunc(r.Worktrees, func(w carriedWorktree) bool { return !repo.Lacks(w.Worktree) })
	if len(lacking) > 0 && files.Exists(branches) {
		report.fault("the branches' commits are not back in "+r.GitDir+" (fetch from its remotes, and restore again)", repo.Unbundle(ctx, branches))
	}
	for _, w := range lacking {
		w.RunDir = filepath.Join(home, "runs", w.Run)
		err := repo.Remake(ctx, w.Worktree, w.Commit, w.Tree)
		if report.fault(fmt.Sprintf("the worktree %s, whose files are the tree %s, is not back", w.Root, w.Tree), err); err == nil {
			report.notef("the worktree %s is back, without the files that git ignores", w.Root)
		}
	}
}
