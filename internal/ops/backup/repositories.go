package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// A repository is one in which runs have left snapshots or worktrees.
type repository struct {
	GitDir    string            `json:"gitDir"`
	Checkout  string            `json:"checkout,omitempty"` // from which to make its worktrees
	Worktrees []carriedWorktree `json:"worktrees,omitempty"`
}

// A carriedWorktree has its branch's commit, and a snapshot of its files.
type carriedWorktree struct {
	worktree.Worktree
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
}

// bundles returns where a backup has the snapshots and the branches of its nth repository, if there are any.
func bundles(backup string, n int) (snapshots, branches string) {
	return filepath.Join(backup, gitName, fmt.Sprint(n, "-snapshots.bundle")), filepath.Join(backup, gitName, fmt.Sprint(n, "-branches.bundle"))
}

// repositoriesOf lists those that are still there.
func repositoriesOf(runs []*journal.Run) (list []*repository) {
	at := func(gitDir string) *repository {
		gitDir = files.Physical(gitDir)
		i := slices.IndexFunc(list, func(r *repository) bool { return r.GitDir == gitDir })
		if i < 0 {
			i, list = len(list), append(list, &repository{GitDir: gitDir})
		}
		return list[i]
	}
	for _, run := range runs {
		if c := workspace.Find(run.Workspace); c.Root != "" {
			if r := at(c.CommonDir); r.Checkout == "" || c.GitDir == c.CommonDir {
				r.Checkout = c.Root
			}
		} else if remains, _ := workspace.RemainsIn(run.Dir()); files.Exists(remains.Repository) { // its workspace is gone
			at(remains.Repository)
		}
	}
	return list
}

// identitiesOf leaves out the workspaces that are in no repository.
func identitiesOf(runs []*journal.Run) map[string]string {
	ids := map[string]string{}
	for _, run := range runs {
		if ids[run.Workspace] != "" {
			continue
		} else if c := workspace.Find(run.Workspace); c.Root != "" || !files.Exists(run.Workspace) {
			ids[run.Workspace] = c.Identify()
		}
	}
	return ids
}

// carry puts into a draft what its runs have in their repositories. One that fails does not stop the rest.
func (m *manifest) carry(ctx context.Context, store *journal.Store, draft string, report *Report) error {
	all, err := store.All()
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(run *journal.Run) bool { return !files.Exists(filepath.Join(draft, "runs", run.ID)) })
	runs := map[string]*journal.Run{}
	for _, run := range all {
		runs[run.ID] = run
	}
	m.Identities = identitiesOf(all)
	for _, r := range repositoriesOf(all) {
		snapshots, branches := bundles(draft, len(m.Repositories))
		report.fault("not all worktrees of "+r.GitDir+" are in it", r.carryWorktrees(ctx, runs, draft, branches))
		report.fault("the snapshots in "+r.GitDir+" are not in it", writeUnlessEmpty(snapshots, func(out io.Writer) error {
			return workspace.Bundle(ctx, r.GitDir, func(run string) bool { return runs[run] != nil }, out)
		}))
		if files.Exists(snapshots) || len(r.Worktrees) > 0 {
			m.Repositories = append(m.Repositories, r)
		}
	}
	_ = os.Remove(filepath.Join(draft, gitName)) // only if it is empty
	return ctx.Err()
}

// carryWorktrees takes those that gc would keep. Their files become snapshots of their runs.
func (r *repository) carryWorktrees(ctx context.Context, runs map[string]*journal.Run, draft, bundle string) (err error) {
	if r.Checkout == "" {
		return nil
	}
	repo, err := worktree.At(r.Checkout)
	if err != nil {
		return err
	}
	inspector := worktree.Inspector{Repo: repo, IsLive: func(o worktree.Owner) bool { return !runs[o.Run].Over() }}
	var branches []string
	for _, w := range repo.List() {
		if runs[w.Run] == nil {
			continue
		} else if guard, _ := inspector.Guard(ctx, w); guard == "" { // an error is a guard too
			continue
		}
		if c, failure := take(ctx, repo, w, filepath.Join(draft, "snapshotting")); failure == nil {
			r.Worktrees, branches = append(r.Worktrees, c), append(branches, w.Branch)
		} else if !repo.Lacks(w) { // or else a live run has just merged it
			err = errors.Join(err, failure)
		}
	}
	if len(branches) == 0 {
		return err
	}
	return errors.Join(err, writeUnlessEmpty(bundle, func(out io.Writer) error { return repo.Bundle(ctx, branches, out) }))
}

// take records a worktree as it is now, with state as a folder to work in.
func take(ctx context.Context, repo worktree.Repo, w worktree.Worktree, state string) (c carriedWorktree, err error) {
	c.Worktree = w
	if c.Commit, err = repo.Resolve(ctx, "refs/heads/"+w.Branch); err == nil && files.Exists(w.Root) {
		c.Tree, err = workspace.New(w.Root, state, w.Run+"/backup").Snapshot(ctx, w.Name())
	}
	return c, errors.Join(err, os.RemoveAll(state))
}

// writeUnlessEmpty leaves no file if it fails, or is given nothing.
func writeUnlessEmpty(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = write(out)
	size, unknown := out.Seek(0, io.SeekEnd)
	if err = errors.Join(err, unknown, out.Sync(), out.Close()); err != nil || size == 0 {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
