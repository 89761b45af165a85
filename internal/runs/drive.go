package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/config"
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
	env, unlock, err := r.lockCheckout(ctx, w)
	if err != nil {
		return err
	}
	defer unlock()
	return r.drive(ctx, c, w, env, r.Machine.Plan.Protect)
}

func (r *Run) drive(ctx context.Context, c *config.Config, w Watcher, env, protect []string) (err error) {
	tree := workspace.New(r.Workspace, r.Dir(), r.ID)
	switch {
	case r.Machine.Root() != nil:
		if left := proc.Sweep(r.ID); left > 0 {
			w.Note(fmt.Sprint("leftover processes ended: ", left))
		}
		err = r.Record(machine.Running, journal.Summary{Usage: r.Machine.Usage})
	case r.Machine.Plan.ReadsDiff:
		r.Tree, err = tree.Snapshot(ctx, "start")
	}
	if err != nil {
		return err
	}
	r.Machine.Notify = func(change machine.Change) {
		if w.Change(change); change.Stage.Def.Artifact != nil && len(r.Machine.Artifacts) <= maxEagerArtifacts {
			_ = r.saveArtifacts() // tried again, and reported, when the run stops
		}
	}
	defer func() { r.Machine.Notify = nil }()
	status, err := engine.Drive(ctx, engine.Params{
		Machine: r.Machine, With: r.with, Journal: r.Run, MaxWorkers: c.MaxWorkers, Observe: w.Event,
		Executor: stages.New(stages.Params{
			Run: r.ID, Dir: r.Workspace, StateDir: r.Dir(), Workspace: tree, Branch: r.Branch, Base: r.Base, Tree: r.Tree, Protect: protect,
			Env: slices.Concat(r.host.Env, env), Redactor: r.Redactor(), Config: c,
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
