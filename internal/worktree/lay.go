package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
)

// An InTheWayError names a file that a tree would replace, and that no snapshot holds.
type InTheWayError struct{ Name string }

func (e *InTheWayError) Error() string {
	return fmt.Sprintf("%s is in the way, and git ignores it, so it would be lost", e.Name)
}

// Lay changes the files of a working tree that is as one snapshot to those of
// another, and leaves its index alone. Each file changes whole or not at all.
func (r Repo) Lay(ctx context.Context, from, to string) error {
	return r.lay(ctx, from, to, false, func(string) bool { return true })
}

// FinishLay does what is left of a Lay that was cut short, given a snapshot of the
// working tree as it is now. It leaves alone the files that have changed since from.
func (r Repo) FinishLay(ctx context.Context, from, to, now string) error {
	changed, err := r.changed(ctx, from, now)
	if err != nil {
		return err
	}
	return r.lay(ctx, from, to, false, func(name string) bool { return !changed[name] })
}

func (r Repo) changed(ctx context.Context, from, to string) (map[string]bool, error) {
	changes, err := r.git().Changes(ctx, from, to)
	names := map[string]bool{}
	for _, c := range changes {
		names[c.Name] = true
	}
	return names, err
}

func (r Repo) lay(ctx context.Context, from, to string, hasty bool, wanted func(name string) bool) error {
	changes, err := r.git().Changes(ctx, from, to)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var written []git.Change
	removed := map[string]bool{}
	for _, c := range changes {
		switch {
		case !wanted(c.Name):
			_ = root.Remove(files.DraftOf(c.Name)) // if a crash left one
		case c.OldMode == git.ModeSubmodule, c.Mode == git.ModeSubmodule:
		case c.Mode == git.ModeNone:
			removed[c.Name] = true
		default:
			written = append(written, c)
		}
	}
	if err := r.checkRoom(ctx, root, written, removed); err != nil {
		return err
	}
	for name := range removed {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := path.Dir(name); dir != "." && dir+"/" != r.Prefix && root.Remove(dir) == nil; { // only if it is empty
			dir = path.Dir(dir)
		}
	}
	return r.write(ctx, root, written, hasty)
}

// checkRoom refuses to add a file where there is one with other content, or where a link leads.
func (r Repo) checkRoom(ctx context.Context, root *os.Root, written []git.Change, removed map[string]bool) error {
	for _, c := range written {
		if c.OldMode != git.ModeNone {
			continue
		}
		switch name, info := obstacle(root, c.Name); {
		case info == nil, removed[name], info.IsDir() && onlyRemoved(root, name, removed):
		case name == c.Name && r.holds(ctx, root, c, info):
		default:
			return &InTheWayError{name}
		}
	}
	return nil
}

// obstacle returns what is at name, or what stands where a folder above it should.
func obstacle(root *os.Root, name string) (string, fs.FileInfo) {
	for end := 0; ; end++ {
		if end == len(name) || name[end] == '/' {
			if info, _ := root.Lstat(name[:end]); end == len(name) || info == nil || !info.IsDir() {
				return name[:end], info
			}
		}
	}
}

func onlyRemoved(root *os.Root, dir string, removed map[string]bool) bool {
	return fs.WalkDir(root.FS(), dir, func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && !removed[name] {
			return fs.ErrExist
		}
		return err
	}) == nil
}

func (r Repo) holds(ctx context.Context, root *os.Root, c git.Change, info fs.FileInfo) bool {
	hash, source := r.git(), filepath.Join(r.Root, c.Name)
	if !info.Mode().IsRegular() {
		hash.Input, _ = root.Readlink(c.Name) // what is no link matches no link
		source = "--stdin"
	}
	id, _ := hash.Line(ctx, "hash-object", "--no-filters", source)
	return id == c.ID && info.Mode().IsRegular() == (c.Mode != git.ModeLink)
}
