package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// draftName is where a file is written, in its own folder, before it takes its place.
const draftName = ".fleet-draft"

func (r Repo) write(ctx context.Context, root *os.Root, changes []git.Change) error {
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.ID
	}
	failed, err := r.git().Blobs(ctx, ids, func(i int, content io.Reader) error { return place(root, changes[i], content) })
	if err != nil {
		return fmt.Errorf("write %s: %w", changes[failed].Name, err)
	}
	return nil
}

// place keeps the permissions of the file that it replaces, which git does not record.
func place(root *os.Root, c git.Change, content io.Reader) error {
	draft := path.Join(path.Dir(c.Name), draftName)
	if err := errors.Join(root.MkdirAll(path.Dir(c.Name), 0o777), root.RemoveAll(draft)); err != nil {
		return err
	}
	if err := writeDraft(root, draft, c.Mode, content); err != nil {
		return errors.Join(err, root.RemoveAll(draft))
	}
	var err error
	if old, _ := root.Lstat(c.Name); old != nil && old.IsDir() {
		err = root.RemoveAll(c.Name) // checkRoom has seen that only folders are left in it
	} else if old != nil && old.Mode().IsRegular() && c.Mode == c.OldMode {
		err = root.Chmod(draft, old.Mode().Perm())
	}
	if err != nil {
		return err
	}
	return root.Rename(draft, c.Name)
}

func writeDraft(root *os.Root, draft, mode string, content io.Reader) error {
	perm := fs.FileMode(0o666)
	switch mode {
	case git.ModeLink:
		var target strings.Builder
		if _, err := io.Copy(&target, content); err != nil {
			return err
		}
		return root.Symlink(target.String(), draft)
	case git.ModeExecutable:
		perm = 0o777
	}
	f, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}
