package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
)

// write gives files their new content. Unless it is hasty, each changes whole or not at all.
func (r Repo) write(ctx context.Context, root *os.Root, changes []git.Change, hasty bool) error {
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.ID
	}
	batch, made := files.Batch{Root: root}, "."
	defer batch.Close()
	failed, err := r.git().Blobs(ctx, ids, func(i int, content io.Reader) error {
		name, mode := changes[i].Name, git.FileMode(changes[i].Mode)
		if dir := path.Dir(name); dir != made {
			if err := root.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			made = dir
		}
		if hasty {
			return files.Write(root, name, mode, content)
		}
		if old, _ := root.Lstat(name); old != nil && old.IsDir() {
			if err := root.RemoveAll(name); err != nil { // checkRoom has seen that only folders are left in it
				return err
			}
		}
		return batch.Add(name, mode, content)
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", changes[failed].Name, err)
	}
	return batch.Commit()
}

// Flush returns once the files of a snapshot of the working tree are on disk.
func (r Repo) Flush(ctx context.Context, tree string) error {
	names, err := r.git().Items(ctx, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", tree)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return files.Flush(root, slices.DeleteFunc(names, func(name string) bool {
		info, err := root.Lstat(name)
		return err != nil || !info.Mode().IsRegular()
	}))
}

// SetAside turns the worktree at top into a plain folder beside it, and returns that.
// It is for one whose files cannot be trusted, but may hold work. Remove clears the rest.
func SetAside(top string) (string, error) {
	aside := top + "-interrupted"
	for files.Exists(aside) {
		aside += "-again"
	}
	if err := os.Remove(filepath.Join(top, ".git")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return aside, os.Rename(top, aside)
}
