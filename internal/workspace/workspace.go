// Package workspace snapshots a working tree into hidden git refs, and puts back
// protected files that an agent changed.
//
// A snapshot holds the bytes on disk, unconverted, with nested repositories and
// submodules as plain folders. The user's repository gains only objects, refs under
// refs/fleet, and the files fleet-vetted, if it is large, and fleet-id, once it is backed up;
// its index is read and never written.
package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Workspace is the folder that a run works in. Any number of goroutines and
// processes may use it at once.
type Workspace struct {
	dir, stateDir, run string
	turn               chan struct{}
	memory             *memory
	before             state // at the last Guard
}

// New returns the workspace at dir, which may be a checkout's root, a folder in
// it, or in no repository. stateDir is the run's private folder, created on need.
// New does no I/O.
func New(dir, stateDir, run string) *Workspace {
	return &Workspace{dir: dir, stateDir: stateDir, run: run, turn: make(chan struct{}, 1), memory: &memory{}}
}

// Beside returns the same folder with refs and a guard of its own, under a name.
// Neither reads a file that the other has read.
func (w *Workspace) Beside(name string) *Workspace {
	other := New(w.dir, filepath.Join(w.stateDir, name), w.run+"/"+name)
	other.memory = w.memory
	return other
}

// Inherit saves a workspace from reading the files that another has read, in a working
// tree of the same repository that has since been moved to this one's place.
func (w *Workspace) Inherit(from *Workspace) {
	from.memory.Lock()
	of, last := from.memory.of, from.memory.last
	from.memory.Unlock()
	w.memory.Lock()
	defer w.memory.Unlock()
	w.memory.of, w.memory.last, w.memory.moved = of, last, true
}

// Snapshot records every file of the workspace that git does not ignore under
// refs/fleet/RUN/NAME, replacing what was there. Equal trees give equal ids.
// Paths in the tree start at the checkout's root.
func (w *Workspace) Snapshot(ctx context.Context, name string) (tree string, err error) {
	if name == "" || strings.ContainsFunc(name, notInWord) {
		return "", fmt.Errorf("snapshot name %q: use only letters, digits, - and _", name)
	}
	err = w.use(ctx, "snapshot", func(s *store) error {
		now, err := s.scan(ctx)
		if err != nil {
			return err
		}
		tree = now.tree
		return s.keep(ctx, name, tree)
	})
	return tree, err
}

// Diff returns a patch, for reading, from a snapshot to the workspace as it is
// now. Its paths are relative to the workspace.
func (w *Workspace) Diff(ctx context.Context, sinceTree string) (patch string, err error) {
	err = w.use(ctx, "diff", func(s *store) error {
		now, err := s.scan(ctx)
		if err != nil {
			return err
		}
		patch, err = s.raw.Output(ctx, "diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv",
			"--relative="+s.Prefix, "--end-of-options", sinceTree, now.tree, "--")
		return err
	})
	return patch, err
}

func notInWord(r rune) bool {
	return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

func (w *Workspace) home() string { return filepath.Join(w.stateDir, "workspace") }

// use runs work with the store to itself, and names the action in any error.
func (w *Workspace) use(ctx context.Context, action string, work func(*store) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s %s: %w", action, w.dir, err)
		}
	}()
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := os.MkdirAll(w.home(), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(w.home(), "lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	s, err := w.open(ctx)
	if err != nil {
		return err
	}
	defer s.sweep()
	return work(s)
}
