package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/workspace"
)

// A Warden checks what a run's steps do where the kernel cannot stop them.
//
// It looks whenever a step comes or goes. Since it cannot tell who wrote a file,
// it allows what any step present may do, and holds the rest against all that could have.
type Warden struct {
	site Site
	tree *workspace.Workspace

	mu     sync.Mutex
	state  state
	loaded bool
	free   int // unconfined commands that are running
	// unchecked is why the last check could not put everything back. Its records then stay, for a later one.
	unchecked error
}

// state is kept on disk while there are members, so that a crash loses nothing.
type state struct {
	Dir     string // the workspace
	Members map[string]*member
	Places  []string
	Before  record
	// Guarded says that the tree is held to Rules. Reapply is the last that was put back in it.
	Guarded bool
	Rules   workspace.Rules
	Reapply string
	Made    []string // folders that were made only to be granted, outermost first
}

// A member is a step that has begun and not ended.
type member struct {
	Policy
	Breaches []string
}

// NewWarden returns the warden of a run, which has the tree's guard to itself. It does no I/O.
func NewWarden(s Site, tree *workspace.Workspace) *Warden { return &Warden{site: s, tree: tree} }

// Enter makes ready for a step, which must Leave afterwards, even on an error.
func (w *Warden) Enter(ctx context.Context, step Step) (*Policy, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.load(); err != nil {
		return nil, err
	}
	w.check(ctx)
	p, err := w.site.policy(ctx, step)
	if err != nil {
		return nil, err
	}
	p.Temp = filepath.Join(files.Physical(os.TempDir()), "fleet-"+rand.Text()[:10]) // short, to leave room for a socket's name
	w.state.Members[step.Name] = &member{Policy: *p}
	if w.site.Enforced {
		for _, dir := range p.folders {
			w.makeFolder(dir)
		}
	}
	if err := w.rearm(ctx); err != nil {
		return nil, err
	}
	return p, os.Mkdir(p.Temp, 0o700)
}

// Check looks now. What it finds is reported when the steps leave.
func (w *Warden) Check(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.check(ctx)
}

// Leave clears up after a step whose processes have ended, in this process or
// in one that died. It describes each breach that the step may have made.
func (w *Warden) Leave(ctx context.Context, name string) (breaches []string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.load(); err != nil {
		return nil, err
	}
	m := w.state.Members[name]
	if m == nil {
		return nil, nil
	}
	w.check(ctx)
	_ = removeAll(m.Temp) // what cannot be removed is no reason to fail
	if delete(w.state.Members, name); len(w.state.Members) == 0 {
		for _, dir := range slices.Backward(w.state.Made) {
			if files.Physical(dir) == dir && isFolder(dir) {
				_ = os.Remove(dir) // only if it is still empty
			}
		}
		w.state.Made = nil
	}
	if w.unchecked != nil && len(m.Breaches) > 0 {
		return m.Breaches, nil
	}
	return m.Breaches, w.rearm(ctx)
}

// Aside runs one of the user's own commands, whose changes to the tree are no step's breach.
func (w *Warden) Aside(ctx context.Context, command func()) {
	count := func(n int) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.free += n; len(w.state.Members) > 0 && w.free == max(n, 0) { // the first to come, or the last to go
			w.check(ctx)
			if err := w.rearm(ctx); err != nil {
				w.blame(func(*member) bool { return true }, err.Error())
			}
		}
	}
	count(1)
	defer count(-1)
	command()
}

func (w *Warden) makeFolder(dir string) {
	if !files.Exists(dir) {
		w.makeFolder(filepath.Dir(dir))
		if os.Mkdir(dir, 0o777) == nil {
			w.state.Made = append(w.state.Made, dir)
		}
	}
}

func (w *Warden) file() string { return filepath.Join(w.site.StateDir, "sandbox", "state") }

// load takes over from a process that died, if there was one.
func (w *Warden) load() error {
	if w.loaded {
		return nil
	}
	w.site.Dir, w.site.Home = files.Physical(w.site.Dir), files.Physical(w.site.Home)
	w.state = state{Dir: w.site.Dir, Members: map[string]*member{}}
	data, err := os.ReadFile(w.file())
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&w.state)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	w.loaded = err == nil
	return err
}

// store uses gob because file names need not be UTF-8.
func (w *Warden) store() error {
	if len(w.state.Members) == 0 {
		return os.RemoveAll(w.file())
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(w.state); err != nil {
		return err
	}
	return durable.WriteFile(w.file(), data.Bytes())
}
