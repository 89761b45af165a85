package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The modes that git gives to entries.
const (
	modeAbsent     = "000000"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// A change is one path that differs between two trees.
type change struct{ name, oldMode, mode, id string }

// An InTheWayError names a file that a tree would replace, and that no snapshot holds.
type InTheWayError struct{ Name string }

func (e *InTheWayError) Error() string {
	return fmt.Sprintf("%s is in the way, and git ignores it, so it would be lost", e.Name)
}

// Lay changes the files of a working tree that is as one snapshot to those of
// another, and leaves its index alone. Each file changes whole or not at all.
func (r Repo) Lay(ctx context.Context, from, to string) error {
	return r.lay(ctx, from, to, func(string) bool { return true })
}

// FinishLay does what is left of a Lay that was cut short, given a snapshot of the
// working tree as it is now. It leaves alone the files that have changed since from.
func (r Repo) FinishLay(ctx context.Context, from, to, now string) error {
	changed, err := r.changed(ctx, from, now)
	if err != nil {
		return err
	}
	return r.lay(ctx, from, to, func(name string) bool { return !changed[name] })
}

func (r Repo) changed(ctx context.Context, from, to string) (map[string]bool, error) {
	out, err := r.line(ctx, "diff-tree", "-r", "-z", "--no-renames", "--name-only", from, to)
	names := map[string]bool{}
	for _, name := range items(out) {
		names[name] = true
	}
	return names, err
}

func (r Repo) lay(ctx context.Context, from, to string, wanted func(name string) bool) error {
	out, err := r.line(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return err
	}
	var written []change
	removed := map[string]bool{}
	for pair := range slices.Chunk(items(out), 2) {
		fields := strings.Fields(pair[0][1:])
		switch c := (change{name: pair[1], oldMode: fields[0], mode: fields[1], id: fields[3]}); {
		case !wanted(c.name), c.oldMode == modeSubmodule, c.mode == modeSubmodule:
		case c.mode == modeAbsent:
			removed[c.name] = true
		default:
			written = append(written, c)
		}
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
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
	return r.write(ctx, root, written)
}

// checkRoom refuses to add a file where there is one with other content, or where a link leads.
func (r Repo) checkRoom(ctx context.Context, root *os.Root, written []change, removed map[string]bool) error {
	for _, c := range written {
		if c.oldMode != modeAbsent {
			continue
		}
		switch name, info := obstacle(root, c.name); {
		case info == nil, removed[name], info.IsDir() && onlyRemoved(root, name, removed):
		case name == c.name && r.holds(ctx, root, c, info):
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

func (r Repo) holds(ctx context.Context, root *os.Root, c change, info fs.FileInfo) bool {
	hash, source := call{Repo: r}, filepath.Join(r.Root, c.name)
	if !info.Mode().IsRegular() {
		hash.stdin, _ = root.Readlink(c.name) // what is no link matches no link
		source = "--stdin"
	}
	id, _ := hash.output(ctx, "hash-object", "--no-filters", source)
	return id == c.id && info.Mode().IsRegular() == (c.mode != modeLink)
}
