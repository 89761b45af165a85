package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Remains are what a Workspace has left behind.
type Remains struct {
	// Repository is the user's git folder that has its refs, or "".
	Repository string
	// Saved says that it holds changes which were put back or moved aside, and Undone that it holds undone ones.
	Saved, Undone bool
}

// RemainsIn reads the state folder of a Workspace, which need never have been used.
func RemainsIn(stateDir string) (r Remains, err error) {
	s := &store{home: New("", stateDir, "").home()}
	var last turnabout
	if err := errors.Join(unlessAbsent(s.load("origin", &s.origin)), unlessAbsent(s.load(undoRecord, &last))); err != nil {
		return r, err
	}
	if !s.Private {
		r.Repository = s.Repo.CommonDir
	}
	r.Undone = last.undone()
	r.Saved = slices.ContainsFunc([]string{"reverted", "moved-aside"}, func(name string) bool {
		_, err := os.Lstat(s.file(name))
		return !errors.Is(err, fs.ErrNotExist)
	})
	return r, nil
}

// DropRefs deletes the refs of runs from a git folder, unless that is gone.
func DropRefs(ctx context.Context, repository string, runs []string) error {
	if _, err := os.Stat(repository); err != nil {
		return unlessAbsent(err)
	}
	args := []string{"for-each-ref", "--format=delete %(refname)"}
	for _, run := range runs {
		args = append(args, (&store{run: run}).ref(""))
	}
	repo := gitAt(repository, "")
	deletions, err := repo.Line(ctx, args...)
	if err != nil || deletions == "" {
		return err
	}
	for deletion := range strings.SplitSeq(deletions, "\n") {
		dropLock(repository, strings.TrimPrefix(deletion, "delete "))
	}
	// It is not cut short, which would leave the user's packed refs locked.
	return repo.ReadingLines([]string{deletions}).Run(context.WithoutCancel(ctx), "update-ref", "--no-deref", "--stdin")
}
