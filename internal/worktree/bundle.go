package worktree

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/fleet/fleet/internal/files"
)

// Bundle writes, as a git bundle, the commits of some branches that no remote has
// outside fleet's own branches. It writes nothing if there are none.
func (r Repo) Bundle(ctx context.Context, branches []string, out io.Writer) error {
	unpublished := []string{"--ignore-missing", "--stdin", "--not", "--exclude=*/" + branchPrefix + "*", "--remotes"}
	var refs []string
	for _, branch := range branches {
		refs = append(refs, "refs/heads/"+branch)
	}
	git := r.git().ReadingLines(refs)
	if first, err := git.Line(ctx, append([]string{"rev-list", "-1"}, unpublished...)...); first == "" || err != nil {
		return err
	}
	return git.Stream(ctx, out, append([]string{"bundle", "create", "--quiet", "-"}, unpublished...)...)
}

// Unbundle adds the commits in such a file, and no branch.
func (r Repo) Unbundle(ctx context.Context, file string) error {
	return r.run(ctx, "bundle", "unbundle", file)
}

// Lacks reports whether a worktree that was once listed is neither where it was, nor moved, nor whole.
func (r Repo) Lacks(w Worktree) bool {
	gitDir := r.gitDirOf(w.Name())
	now, _ := read(gitDir) // it has a root, whoever made it
	return beingMade(gitDir) || !files.Exists(w.Root) && (!files.Exists(gitDir) || !files.Exists(now.Root))
}

// Remake makes a worktree that it Lacks again, at a commit and with a snapshot's files.
// It fails if the branch is there at another commit.
func (r Repo) Remake(ctx context.Context, w Worktree, commit, tree string) error {
	if !filepath.IsAbs(w.Root) || w.Name() != filepath.Base(filepath.Clean(w.Root)) {
		return fmt.Errorf("%s is not the worktree of %s", w.Root, w.Branch)
	}
	commit, err := r.Resolve(ctx, commit)
	if err != nil {
		return err
	}
	directory, err := r.Directory(filepath.Dir(w.Root))
	if err != nil {
		return err
	}
	if _, err := r.Create(ctx, Spec{Directory: directory, Name: w.Name(), Commit: commit, Tree: tree, Owner: w.Owner}); err != nil {
		return err
	}
	return w.mark(r.gitDirOf(w.Name())) // with the base and the age that it had
}
