package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// A folder is a checkout with its scratch folder, shared by the steps of one slot.
type folder struct {
	*guest
	space engine.Space
	home  string // holds both, and their state

	repo     ferry.Repo
	files    *workspace.Workspace
	executor *stages.Executor
	watchdog *engine.Watchdog

	// entering spares a step the wait for calm, if the one before it brings what it needs.
	entering sync.Mutex
	// calm is held alone to take or lay a snapshot. Agents whose changes may yet be put
	// back share it, so that no snapshot, and so no other worker, ever has those changes.
	calm         sync.RWMutex
	spoilt       atomic.Bool // an agent was left with them in place
	tips         flow.Folders
	scratchStamp string

	// holds and sent have the crates that are among the tips' ancestors, and those that are on the remote.
	holds, sent, sessions sync.Map
}

// folder returns a job's, which may yet have to be made.
func (g *guest) folder(job flow.Job) *folder {
	g.mu.Lock()
	defer g.mu.Unlock()
	f := g.folders[job.Slot]
	if f == nil || f.space != job.Order.Space {
		f = &folder{guest: g, space: job.Order.Space, home: filepath.Join(g.dir, fmt.Sprint(job.Slot))}
		g.folders[job.Slot] = f
	}
	return f
}

// enter sees that the folder has all that a job's snapshots do.
func (f *folder) enter(ctx context.Context, job flow.Job) error {
	if f.has(job.Work) && f.has(job.Scratch) {
		return nil
	}
	f.entering.Lock()
	defer f.entering.Unlock()
	if f.has(job.Work) && f.has(job.Scratch) {
		return nil
	}
	if err := f.cache.Fetch(ctx, job.Work, job.Scratch); err != nil {
		return err
	}
	f.calm.Lock()
	defer f.calm.Unlock()
	if f.executor == nil {
		if err := f.create(ctx, job); err != nil {
			return err
		}
	}
	if err := f.catchUp(context.WithoutCancel(ctx), job.Folders); err != nil {
		return err
	}
	for _, s := range []ferry.Snapshot{job.Work, job.Scratch} {
		f.holds.Store(s.Crate, true)
		f.sent.Store(s.Crate, true)
	}
	return nil
}

func (f *folder) has(s ferry.Snapshot) bool {
	_, ok := f.holds.Load(s.Crate)
	return ok || s.Crate == ""
}

// catchUp merges work that was done elsewhere into what is here, where steps may be running.
func (f *folder) catchUp(ctx context.Context, want flow.Folders) error {
	if f.tips == want {
		return nil
	} else if err := f.look(ctx); err != nil {
		return err
	}
	work, err := f.repo.Merge(ctx, f.tips.Work, want.Work)
	if err != nil {
		return err
	}
	scratch, err := f.repo.Merge(ctx, want.Scratch, f.tips.Scratch)
	if err != nil {
		return err
	}
	if err = f.executor.Aside(ctx, func() error { return cmp.Or(f.lay(ctx, f.tips.Work, work), f.layScratch(ctx, scratch)) }); err != nil {
		f.spoilt.Store(true)
	}
	f.tips = flow.Folders{Work: work, Scratch: scratch}
	return err
}

// guarded does a step, apart from all snapshots if it is an agent in a run that protects files.
func (f *folder) guarded(t *engine.Task, step func() error) error {
	if t.Step.Role == nil || len(f.plan.Protect) == 0 {
		return step()
	}
	f.calm.RLock()
	defer f.calm.RUnlock()
	err := step()
	if err != nil {
		f.spoilt.Store(true)
	}
	return err
}

// record returns snapshots of the folder as it is now, with the git objects that a step's result names.
func (f *folder) record(ctx context.Context, result *machine.Result) (flow.Folders, error) {
	f.calm.Lock()
	defer f.calm.Unlock()
	err := f.look(ctx)
	said := strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(string(result.Output) + " " + string(result.Text)) // as JSON
	if ids := f.repo.Named(said); err == nil && len(ids) > 0 {
		var work ferry.Snapshot
		if work, err = f.repo.Carry(ctx, f.tips.Work, ids); err == nil {
			f.tips.Work = work
		}
	}
	if err == nil {
		f.holds.Store(f.tips.Work.Crate, true)
		f.holds.Store(f.tips.Scratch.Crate, true)
	}
	return f.tips, err
}

// look brings the tips up to date with the disk.
func (f *folder) look(ctx context.Context) (err error) {
	if f.spoilt.Load() {
		return errors.New("another step has left its checkout in a state that cannot be trusted")
	}
	work, scratch := f.tips.Work, f.tips.Scratch
	if work.Tree, err = f.files.Snapshot(ctx, "tip"); err != nil {
		return err
	}
	if work.Branch, work.Head, err = workspace.Find(f.root()).Head(); err != nil {
		return err
	}
	work.Head = cmp.Or(work.Head, f.tips.Work.Head) // a branch may have no commit yet
	if scratch.Tree, err = f.scratchTree(ctx); err == nil && work != f.tips.Work {
		work, err = f.repo.Seal(ctx, work, f.tips.Work)
	}
	if err == nil && scratch != f.tips.Scratch {
		scratch, err = f.repo.Seal(ctx, scratch, f.tips.Scratch)
	}
	if err == nil {
		f.tips = flow.Folders{Work: work, Scratch: scratch}
	}
	return err
}

// send puts snapshots on the remote, unless they are there.
func (f *folder) send(ctx context.Context, snapshots flow.Folders) error {
	for _, s := range []ferry.Snapshot{snapshots.Work, snapshots.Scratch} {
		if _, sent := f.sent.Load(s.Crate); !sent && s.Crate != "" {
			if err := f.repo.Push(ctx, s); err != nil {
				return err
			}
			f.sent.Store(s.Crate, true)
		}
	}
	return nil
}
