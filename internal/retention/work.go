package retention

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// holdings are what a run has outside its folder.
type holdings struct {
	repositories []string // the git folders that have its refs
	repo         worktree.Repo
	worktrees    []worktree.Worktree
}

// findWork says which changes a run's folder has the only copy of, or returns "". It notes the run's repositories.
func (p *pass) findWork(c *candidate) (kept string) {
	dirs := []string{p.dir(c.id)}
	spaces, _ := os.ReadDir(filepath.Join(dirs[0], "spaces")) // few runs have any
	for _, space := range spaces {
		dirs = append(dirs, filepath.Join(dirs[0], "spaces", space.Name()))
	}
	for _, dir := range dirs {
		_, err := os.Lstat(filepath.Join(dir, "put-back"))
		saved := !errors.Is(err, fs.ErrNotExist)
		for _, part := range []string{"", "checkout", "sandbox"} {
			remains, err := workspace.RemainsIn(filepath.Join(dir, part))
			switch {
			case err != nil:
				kept = fmt.Sprint("its records cannot be read: ", err)
			case remains.Undone:
				kept = "it has the only copy of changes that were undone"
			case remains.Saved || saved:
				kept = "it has the only copy of changes that were put back"
			}
			if remains.Repository != "" && !slices.Contains(c.repositories, remains.Repository) {
				c.repositories = append(c.repositories, remains.Repository)
			}
		}
	}
	if slices.Contains(p.Discard, c.id) {
		return ""
	}
	return kept
}

// worktrees finds those that runs have left, and looks at each workspace once.
type worktrees struct {
	busy        []string // the workspaces of unfinished runs
	byWorkspace map[string]*repository
}

type repository struct {
	worktree.Inspector
	byRun map[string][]worktree.Worktree
}

func newWorktrees(stored []*journal.Run) *worktrees {
	t := &worktrees{byWorkspace: map[string]*repository{}}
	for _, r := range stored {
		if !r.Over() {
			t.busy = append(t.busy, r.Workspace)
		}
	}
	return t
}

// find says which of an ended run's worktrees must stay, or notes them all and returns "".
func (t *worktrees) find(ctx context.Context, c *candidate) (kept string) {
	if c.run == nil {
		return ""
	}
	repo := t.at(c.run.Workspace)
	c.repo, c.worktrees = repo.Repo, repo.byRun[c.id]
	for _, w := range c.worktrees {
		if guard, _ := repo.Guard(ctx, w); guard != "" { // an error is a guard too
			return fmt.Sprintf("its worktree %s is kept: %s", w.Root, guard)
		}
	}
	return ""
}

func (t *worktrees) at(dir string) *repository {
	if t.byWorkspace[dir] == nil {
		r := &repository{byRun: map[string][]worktree.Worktree{}}
		if repo, err := worktree.At(dir); err == nil {
			for _, w := range repo.List() {
				r.byRun[w.Run] = append(r.byRun[w.Run], w)
			}
			r.Repo, r.IsLive = repo, func(owner worktree.Owner) bool { return slices.ContainsFunc(r.byRun[owner.Run], t.inUse) }
		}
		t.byWorkspace[dir] = r
	}
	return t.byWorkspace[dir]
}

// inUse reports whether this process, or a run that is unfinished, works in a worktree.
func (t *worktrees) inUse(w worktree.Worktree) bool {
	within := func(dir string) bool {
		return strings.HasPrefix(dir+string(filepath.Separator), w.Root+string(filepath.Separator))
	}
	return within(workspace.Find(".").Root) || slices.ContainsFunc(t.busy, within)
}

// removeWorktrees looks at each again, since a long pass leaves time to take one up.
func (h holdings) removeWorktrees(ctx context.Context) error {
	inspector := worktree.Inspector{Repo: h.repo, IsLive: func(worktree.Owner) bool { return false }}
	for _, w := range h.worktrees {
		if guard, _ := inspector.Guard(ctx, w); guard != "" {
			return fmt.Errorf("the worktree %s is now kept: %s", w.Root, guard)
		}
		if err := h.repo.Remove(ctx, w.Name()); err != nil {
			return err
		}
	}
	return nil
}
