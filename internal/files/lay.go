package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// DraftOf returns where a file is written, in its own folder, before it takes its place.
func DraftOf(name string) string { return path.Join(path.Dir(name), ".fleet-draft") }

// Lay makes a name, in a folder that exists, a link to content or a file that holds it. The name changes
// whole or not at all, by renaming, so nothing is written through a link, symbolic or hard. A file keeps
// the permissions of the one that it replaces, which git does not record, unless only one is executable.
func Lay(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	draft := DraftOf(name)
	if err := root.RemoveAll(draft); err != nil { // what a crash left
		return err
	}
	old, _ := root.Lstat(name)
	if err := writeDraft(root, draft, mode, content, old); err != nil {
		return errors.Join(err, root.RemoveAll(draft))
	}
	return root.Rename(draft, name)
}

func writeDraft(root *os.Root, draft string, mode fs.FileMode, content io.Reader, old fs.FileInfo) error {
	if mode == fs.ModeSymlink {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), draft)
	}
	keep := old != nil && old.Mode().IsRegular() && old.Mode()&0o100 == mode&0o100
	if keep {
		mode = old.Mode().Perm() | 0o400
	}
	f, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil && keep {
		err = f.Chmod(mode) // whatever the umask
	}
	return errors.Join(err, f.Sync(), f.Close())
}
