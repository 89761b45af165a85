package worktree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// draftName is where a file is written, in its own folder, before it takes its place.
const draftName = ".fleet-draft"

func (r Repo) write(ctx context.Context, root *os.Root, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, c := range changes {
		ids.WriteString(c.id + "\n")
	}
	blobs, pipe := io.Pipe()
	defer blobs.Close()
	go func() {
		pipe.CloseWithError(call{Repo: r, stdin: ids.String()}.stream(ctx, pipe, "cat-file", "--batch=%(objectsize)"))
	}()
	reader := bufio.NewReader(blobs)
	for _, c := range changes {
		var size int64
		_, err := fmt.Fscanln(reader, &size)
		if err == nil {
			err = place(root, c, reader, size)
		}
		if err == nil {
			_, err = reader.Discard(1)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", c.name, err)
		}
	}
	return nil
}

// place keeps the permissions of the file that it replaces, which git does not record.
func place(root *os.Root, c change, content io.Reader, size int64) error {
	draft := path.Join(path.Dir(c.name), draftName)
	if err := errors.Join(root.MkdirAll(path.Dir(c.name), 0o777), root.RemoveAll(draft)); err != nil {
		return err
	}
	if err := writeDraft(root, draft, c.mode, content, size); err != nil {
		return errors.Join(err, root.RemoveAll(draft))
	}
	var err error
	if old, _ := root.Lstat(c.name); old != nil && old.IsDir() {
		err = root.RemoveAll(c.name) // checkRoom has seen that only folders are left in it
	} else if old != nil && old.Mode().IsRegular() && c.mode == c.oldMode {
		err = root.Chmod(draft, old.Mode().Perm())
	}
	if err != nil {
		return err
	}
	return root.Rename(draft, c.name)
}

func writeDraft(root *os.Root, draft, mode string, content io.Reader, size int64) error {
	perm := fs.FileMode(0o666)
	switch mode {
	case modeLink:
		var target strings.Builder
		if _, err := io.CopyN(&target, content, size); err != nil {
			return err
		}
		return root.Symlink(target.String(), draft)
	case modeExecutable:
		perm = 0o777
	}
	f, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.CopyN(f, content, size)
	return errors.Join(err, f.Sync(), f.Close())
}
