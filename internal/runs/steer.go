package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/workspace"
)

// Resume takes a stopped run over and carries it on. Flags are laid over those that it began with.
func (r *Run) Resume(ctx context.Context, flags []config.Flag, w Watcher) error {
	if err := r.Own(); errors.Is(err, journal.ErrOwned) {
		return Usage(fmt.Errorf("run %s cannot be resumed: %w", r.ID, err))
	} else if err != nil {
		return err
	}
	defer r.Close()
	return r.carryOn(ctx, flags, w)
}

// Answer ends a hold. It carries the run on, unless a live process owns it.
func (r *Run) Answer(ctx context.Context, answer machine.Event, flags []config.Flag, w Watcher) error {
	if err := r.checkBranch(); err != nil {
		return err
	}
	taken := func() (bool, error) {
		waiting, err := r.Requested()
		return !waiting, err
	}
	return r.request(ctx, answer, taken, func() error { return r.carryOn(ctx, flags, w) })
}

// Cancel ends a run for good, and returns when all of its processes are gone.
func (r *Run) Cancel(ctx context.Context, w Watcher) error {
	ended := func() (bool, error) { return false, nil } // its owner lets go when it has
	return r.request(ctx, machine.Event{Kind: machine.Cancel}, ended, func() error {
		if err := r.CatchUp(nil); err != nil || r.Ended() {
			return errors.Join(err, r.Refresh())
		}
		// An owner that died as it cancelled has taken the request with it.
		if err := r.Request(machine.Event{Kind: machine.Cancel}); err != nil {
			return err
		}
		return r.drive(ctx, r.host.Config, w)
	})
}

// request leaves an event for the run's owner and waits until done. Whenever
// there is no owner, this process becomes it and calls instead.
func (r *Run) request(ctx context.Context, e machine.Event, done func() (bool, error), instead func() error) error {
	if err := r.Request(e); err != nil {
		return err
	}
	for ctx.Err() == nil {
		if err := r.Own(); err == nil {
			defer r.Close()
			return instead()
		} else if !errors.Is(err, journal.ErrOwned) {
			return err
		}
		if ok, err := done(); ok || err != nil {
			return errors.Join(err, r.CatchUp(nil), r.Refresh())
		}
	}
	return ctx.Err()
}

func (r *Run) carryOn(ctx context.Context, flags []config.Flag, w Watcher) error {
	if err := r.CatchUp(nil); err != nil {
		return err
	}
	if r.Ended() {
		// Its process may have died between the last event and the listing.
		proc.Sweep(r.ID)
		return r.stop(r.Machine.Status, cmp.Or(r.Stopped, time.Now()))
	}
	if err := r.checkBranch(); err != nil {
		return err
	}
	kept, _, err := config.SplitFlags(r.Flags)
	if err != nil {
		return err
	}
	c, _, err := config.Load(slices.Concat(kept, flags), r.host.Getenv)
	if err != nil {
		return Usage(err)
	}
	return r.Drive(ctx, c, w)
}

func (r *Run) checkBranch() error {
	if _, err := os.Stat(r.Workspace); err != nil {
		return Usage(fmt.Errorf("the workspace of run %s is gone: %w", r.ID, err))
	}
	branch, _, err := workspace.Find(r.Workspace).Head()
	if err != nil || branch == r.Branch {
		return err
	}
	return Usage(fmt.Errorf("run %s began on %s, but %s is now on %s; switch back first", r.ID, describeBranch(r.Branch), r.Workspace, describeBranch(branch)))
}

func describeBranch(name string) string {
	if name == "" {
		return "no branch"
	}
	return "branch " + name
}
