package worktree

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
)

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

func place(root *os.Root, c git.Change, content io.Reader) error {
	err := root.MkdirAll(path.Dir(c.Name), 0o777)
	if old, _ := root.Lstat(c.Name); old != nil && old.IsDir() {
		err = root.RemoveAll(c.Name) // checkRoom has seen that only folders are left in it
	}
	if err != nil {
		return err
	}
	return files.Lay(root, c.Name, git.FileMode(c.Mode), content)
}
