package stages

import (
	"context"
	"path"
	"path/filepath"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// executor returns an Executor that keeps the records of its tree in a folder, and under a ref.
func (s *shared) executor(p Params, stateDir, ref string) *Executor {
	own := p
	own.StateDir = stateDir
	x := &Executor{Params: p, shared: s, confinement: newConfinement(own), checkout: p.Workspace}
	if top := workspace.Find(p.Dir).Root; top != "" && top != p.Dir {
		x.checkout = workspace.New(top, filepath.Join(stateDir, "checkout"), ref+"/checkout")
	}
	return x
}

// space returns the Executor of the Space that a step works in.
func (x *Executor) space(t *engine.Task) *Executor { return x.in(t.Space) }

func (x *Executor) in(s engine.Space) *Executor {
	if s == (engine.Space{}) {
		return x.root
	}
	known, ok := x.spaces.Load(s.Branch)
	if !ok {
		known, _ = x.spaces.LoadOrStore(s.Branch, x.enter(s))
	}
	return known.(*Executor)
}

// enter returns a new Executor for a worktree.
func (x *Executor) enter(s engine.Space) *Executor {
	p, name := x.Params, path.Base(s.Branch)
	stateDir, ref := x.spaceState(name), x.Run+"/spaces/"+name
	p.Dir, p.Branch, p.Base, p.Tree, p.Workspace = s.Dir, s.Branch, s.Base, s.Tree, workspace.New(s.Dir, stateDir, ref)
	return x.executor(p, stateDir, ref)
}

func (x *Executor) spaceState(name string) string { return filepath.Join(x.StateDir, "spaces", name) }

// repo returns the working tree that holds the Space.
func (x *Executor) repo() (worktree.Repo, error) {
	r, err := worktree.At(x.root.Dir)
	r.Timeout, r.Tag = x.Config.Worktrees.GitTimeout, x.Run+"/git"
	if err != nil || x == x.root {
		return r, err
	}
	return r.In(r.TopOf(x.Dir))
}

// current returns a snapshot of the whole working tree, with no merge half done.
func (x *Executor) current(ctx context.Context) (string, error) {
	x.merging.Lock()
	defer x.merging.Unlock()
	return x.checkout.Snapshot(ctx, "merge")
}
