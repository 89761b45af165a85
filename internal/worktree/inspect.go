package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
)

// A Guard is a reason not to remove a worktree. The empty Guard is none.
type Guard string

// The guards, in the order in which they are looked for.
const (
	Live     Guard = "live"     // its run has not ended
	Locked   Guard = "locked"   // by `git worktree lock`
	Current  Guard = "current"  // this process is in it
	Unmerged Guard = "unmerged" // it has a commit that only fleet's branches hold, or has left its branch
	Dirty    Guard = "dirty"    // it has changes, or untracked files that are not ignored
	Nested   Guard = "nested"   // it holds another repository or worktree, or a submodule's files
	Unknown  Guard = "unknown"  // it could not be inspected
)

// An Inspector finds what guards worktrees. It serves one pass over them.
type Inspector struct {
	Repo
	IsLive func(Owner) bool

	unmerged map[string]bool // by branch
}

// Guard returns the first reason to keep a worktree. With an error, that is Unknown.
func (in *Inspector) Guard(ctx context.Context, w Worktree) (Guard, error) {
	gitDir := in.gitDirOf(w.Name())
	switch {
	case in.IsLive(w.Owner):
		return Live, nil
	case files.Exists(filepath.Join(gitDir, "locked")) && !beingMade(gitDir):
		return Locked, nil
	case in.Root == w.Root || strings.HasPrefix(in.Root, w.Root+string(filepath.Separator)):
		return Current, nil
	}
	if err := in.findUnmerged(ctx); err != nil {
		return Unknown, err
	} else if in.unmerged[w.Branch] {
		return Unmerged, nil
	}
	inside := in.Repo
	inside.GitDir = gitDir
	if head, _ := inside.line(ctx, "symbolic-ref", "--quiet", "HEAD"); head != "refs/heads/"+w.Branch {
		return Unmerged, nil
	}
	if inside.Root = w.Root; !files.Exists(w.Root) {
		return "", nil
	}
	guard, err := inside.contents(ctx)
	if err != nil {
		return Unknown, err
	}
	return guard, nil
}

// findUnmerged asks about every branch at once, as hundreds may be waiting for review.
func (in *Inspector) findUnmerged(ctx context.Context) error {
	if in.unmerged != nil {
		return nil
	}
	tips, err := in.line(ctx, "for-each-ref", "--format=%(objectname) %(refname:strip=2)", "refs/heads/"+branchPrefix)
	if err != nil {
		return err
	}
	commits, err := in.line(ctx, "rev-list", "--branches="+branchPrefix+"*", "--not",
		"--exclude="+branchPrefix+"*", "--branches", "--exclude=*/"+branchPrefix+"*", "--remotes")
	if err != nil {
		return err
	}
	alone := map[string]bool{}
	for commit := range strings.FieldsSeq(commits) {
		alone[commit] = true
	}
	in.unmerged = map[string]bool{}
	for line := range strings.SplitSeq(tips, "\n") {
		tip, branch, _ := strings.Cut(line, " ")
		in.unmerged[branch] = alone[tip]
	}
	return nil
}

// contents finds what in a working tree is in no commit, whatever git's settings would hide.
func (r Repo) contents(ctx context.Context) (Guard, error) {
	changes, err := r.line(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
	if changes != "" || err != nil {
		return Dirty, err
	}
	index, err := r.git().Items(ctx, "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return "", err
	}
	for _, entry := range index {
		_, name, _ := strings.Cut(entry, "\t")
		path := filepath.Join(r.Root, name)
		if unwatched := entry[0] == 'S' || unicode.IsLower(rune(entry[0])); unwatched && files.Exists(path) {
			return Dirty, nil
		}
		if strings.HasPrefix(entry[2:], git.ModeSubmodule) {
			if files, _ := os.ReadDir(path); len(files) > 0 {
				return Nested, nil
			}
		}
	}
	err = filepath.WalkDir(r.Root, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Name() == ".git" && filepath.Dir(path) != r.Root {
			return fs.ErrExist
		}
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return Nested, nil
	}
	return "", err
}
