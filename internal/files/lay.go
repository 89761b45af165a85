package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
)

// DraftOf returns where a file is written, in its own folder, before it takes its place.
func DraftOf(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".fleet-draft-%.8x", sha256.Sum256([]byte(path.Base(name)))))
}

// A Batch lays files onto a tree. Each name changes whole or not at all, even in a power cut,
// and by renaming, so nothing is written through a link, symbolic or hard.
type Batch struct {
	Root *os.Root

	names   []string // whose drafts have yet to take their place
	regular []string // the drafts that are no links
}

// Add drafts a name, in a folder that exists, as a link to content or a file that holds it. A file keeps
// the permissions of the one that it replaces, which git does not record, unless only one is executable.
func (b *Batch) Add(name string, mode fs.FileMode, content io.Reader) error {
	draft := DraftOf(name)
	if b.names = append(b.names, name); mode != fs.ModeSymlink {
		b.regular = append(b.regular, draft)
	}
	old, _ := b.Root.Lstat(name)
	return write(b.Root, draft, mode, content, old)
}

// Commit puts the drafts on disk, and then in their places, for good.
func (b *Batch) Commit() error {
	if err := Flush(b.Root, b.regular); err != nil {
		return err
	}
	folders := map[string]bool{}
	for ; len(b.names) > 0; b.names = b.names[1:] {
		if err := b.Root.Rename(DraftOf(b.names[0]), b.names[0]); err != nil {
			return err
		}
		folders[path.Dir(b.names[0])] = true
	}
	if runtime.GOOS == "windows" { // which cannot flush a folder
		return nil
	}
	return Flush(b.Root, slices.Collect(maps.Keys(folders)))
}

// Close removes the drafts that were not committed.
func (b *Batch) Close() {
	for _, name := range b.names {
		_ = b.Root.Remove(DraftOf(name)) // the next try replaces one that stays
	}
}

// Write replaces a name with no draft and no flush, for a tree that can be made again.
func Write(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	return write(root, name, mode, content, nil)
}

func write(root *os.Root, name string, mode fs.FileMode, content io.Reader, old fs.FileInfo) error {
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	if mode == fs.ModeSymlink {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	keep := old != nil && old.Mode().IsRegular() && old.Mode()&0o100 == mode&0o100
	if keep {
		mode = old.Mode().Perm() | 0o400
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil && keep {
		err = f.Chmod(mode) // whatever the umask
	}
	return errors.Join(err, f.Close())
}
