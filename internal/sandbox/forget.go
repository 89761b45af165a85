package sandbox

import (
	"os"
	"slices"

	"github.com/fleet/fleet/internal/files"
)

// Forget drops what the warden of a state folder recorded in a repository that another has since
// replaced, so that none of it is put back there. Breaches that were already found still count.
//
// Remade says that the workspace itself was made again from a snapshot, with what its steps did, and so stays watched.
func Forget(stateDir string, remade bool) error {
	w := NewWarden(Site{StateDir: stateDir}, nil)
	if err := w.load(); err != nil {
		return err
	}
	s := &w.state
	foreign := func(path string) bool { return !remade || !files.Within(s.Dir, path) }
	s.Guarded, s.Places = s.Guarded && remade, slices.DeleteFunc(s.Places, foreign)
	// A snapshot has no ignored files, and of a file's permissions only whether it is executable.
	const unkept = 0o677
	for path, it := range s.Before {
		if now, err := os.Lstat(path); err != nil || foreign(path) {
			delete(s.Before, path)
		} else if now.Mode()&^unkept == it.Mode&^unkept {
			s.Before[path] = item{now.Mode(), it.Data}
		}
	}
	return w.store()
}
