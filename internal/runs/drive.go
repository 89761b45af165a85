package runs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// A Watcher follows a run as it is driven. It is called from one goroutine.
type Watcher interface {
	// Event sees each event just before the machine does.
	Event(machine.Event)
	Change(machine.Change)
	Note(text string)
}

// Drive carries a run that this process owns on, until it ends, waits, or ctx
// ends. Nothing of the run is left running afterwards.
func (r *Run) Drive(ctx context.Context, c *config.Config, w Watcher) error {
	unlock, err := r.lockCheckout(ctx, w)
	if err != nil {
		return err
	}
	defer unlock()
	return r.drive(ctx, c, w)
}

func (r *Run) drive(ctx context.Context, c *config.Config, w Watcher) (err error) {
	p, tree := r.Machine.Plan, workspace.New(r.Workspace, r.Dir(), r.ID)
	switch {
	case r.Machine.Root() != nil:
		if left := proc.Sweep(r.ID); left > 0 {
			w.Note(fmt.Sprintf("ended %d leftover processes", left))
		}
		err = r.Record(machine.Running, journal.Summary{Usage: r.Machine.Usage})
	case p.ReadsDiff:
		r.Tree, err = tree.Snapshot(ctx, "start")
	}
	if err != nil {
		return err
	}
	r.Machine.Notify = w.Change
	status, err := engine.Drive(ctx, engine.Params{
		Machine: r.Machine, With: r.with, Journal: r.Run, MaxWorkers: c.MaxWorkers, Observe: w.Event,
		Executor: stages.New(stages.Params{
			Run: r.ID, Dir: r.Workspace, StateDir: r.Dir(), Workspace: tree, Branch: r.Branch, Base: r.Base, Tree: r.Tree, Protect: p.Protect,
			Env: r.host.Env, Redactor: r.Redactor(), Model: c.Model, Effort: c.Effort,
			Provider: func(name string) (provider.Provider, error) { return findProvider(c, name) },
		}),
	})
	proc.Sweep(r.ID)
	if err != nil {
		return err
	}
	return r.stop(status, time.Now())
}

// stop brings what is kept beside the journal up to date with it.
func (r *Run) stop(status machine.Status, at time.Time) error {
	return errors.Join(r.saveArtifacts(), r.Record(status, journal.Summary{Reason: r.reason(status), Usage: r.Machine.Usage, Stopped: at}))
}

// lockCheckout waits for other runs whose agents can change the same files.
func (r *Run) lockCheckout(ctx context.Context, w Watcher) (unlock func(), err error) {
	if p := r.Machine.Plan; !p.Root.Writes && len(p.Protect) == 0 {
		return func() {}, nil
	}
	root := cmp.Or(workspace.Find(r.Workspace).Root, r.Workspace)
	path := filepath.Join(r.host.Config.Home, "checkouts", fmt.Sprintf("%.12x.lock", sha256.Sum256([]byte(root))))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	got, err := lock.TryLock()
	if err == nil && !got {
		w.Note("waiting for another run to finish with " + root)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Close() }, err
}

// reason says why a run with this status failed or waits.
func (r *Run) reason(status machine.Status) string {
	switch status {
	case machine.Failed:
		return string(r.Machine.Root().Failure.Reason)
	case machine.Waiting:
		for _, held := range r.Machine.Steps(machine.StepHeld) {
			if !held.Step.Hold.ForPerson() {
				return string(held.Step.Hold)
			}
		}
	}
	return ""
}

func (r *Run) artifactPath(name string) string { return filepath.Join(r.Dir(), "artifacts", name) }

// saveArtifacts writes out the artifacts, which the journal already holds.
func (r *Run) saveArtifacts() error {
	for name, v := range r.Machine.Artifacts {
		text, err := r.Decode(v)
		if err == nil {
			err = durable.WriteFile(r.artifactPath(name), []byte(r.Redactor().String(value.Text(text))))
		}
		if err != nil {
			return fmt.Errorf("artifact %s: %w", name, err)
		}
	}
	return nil
}
