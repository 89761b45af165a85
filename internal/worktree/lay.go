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

// draftName is where a file is written, in its own folder, before it takes its place.
const draftName = ".fleet-draft"

// A change is one path that differs between two trees.
type change struct{ name, oldMode, mode, id string }

// An InTheWayError names a file that a tree would replace, and that no snapshot holds.
type InTheWayError struct{ Name string }

func (e *InTheWayError) Error() string {
	return fmt.Sprintf("%s is in the way, and git ignores it, so it would be lost", e.Name)
}

// Lay changes the files of a working tree that is as one snapshot to those of
// another, and leaves its index alone. Each file changes whole or not at all.
func (r Repo) Lay(ctx context.Context, from, to string) error { return r.lay(ctx, from, to, "") }

func (r Repo) lay(ctx context.Context, from, to, within string) error {
	out, err := r.line(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return err
	}
	var written []change
	removed := map[string]bool{}
	for pair := range slices.Chunk(items(out), 2) {
		fields := strings.Fields(pair[0][1:])
		switch c := (change{name: pair[1], oldMode: fields[0], mode: fields[1], id: fields[3]}); {
		case !strings.HasPrefix(c.name, within), c.oldMode == modeSubmodule, c.mode == modeSubmodule:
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
