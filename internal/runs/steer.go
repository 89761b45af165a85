package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
)

// Resume takes a stopped run over and carries it on. Flags are laid over those that it began with.
func (r *Run) Resume(ctx context.Context, flags []config.Flag, w Watcher) error {
	if r.Course != nil {
		return r.goOnElsewhere(ctx, nil, flags, w)
	}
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
	if r.Course != nil {
		return r.goOnElsewhere(ctx, &answer, flags, w)
	}
	if err := r.checkFiles(ctx, w); err != nil {
		return err
	}
	return r.request(ctx, answer, func() error { return r.carryOn(ctx, flags, w) })
}

// Cancel ends a run for good, and returns when all of its processes are gone.
func (r *Run) Cancel(ctx context.Context, w Watcher) error {
	if r.Course != nil {
		return r.Course.Cancel(ctx, w)
	}
	return r.request(ctx, machine.Event{Kind: machine.Cancel}, func() error {
		if r.Ended() {
			return r.tidy()
		}
		p := r.stageParams(r.host.Config)
		if r.checkBranch() != nil {
			p.Protect = nil // the files there are no longer those that the run began with
		}
		return r.drive(ctx, p, w)
	})
}

// request leaves an event for the run's owner. It returns once an answer is in
// the journal; whenever there is no owner, this process becomes it and calls drive.
func (r *Run) request(ctx context.Context, e machine.Event, drive func() error) error {
	if err := r.Request(e); err != nil {
		return err
	}
	var heard *machine.Event // what ended the hold
	listen := func(seen machine.Event) {
		if heard == nil && e.Kind != machine.Cancel && seen.Address == e.Address {
			heard = &seen
		}
	}
	for ctx.Err() == nil {
		err := r.Own()
		owned := err == nil
		if owned {
			defer r.Close()
		} else if !errors.Is(err, journal.ErrOwned) {
			return err
		}
		switch err := r.CatchUp(listen); {
		case err != nil:
			return err
		case heard != nil && !reflect.DeepEqual(heard.Result, e.Result):
			return Usage(fmt.Errorf("%s of run %s was answered otherwise in the meantime", e.Address, r.ID))
		case owned && heard != nil, owned && r.Ended():
			return drive()
		case owned: // an owner that died may have taken the request with it; a repeat is dropped
			if err := r.Request(e); err != nil {
				return err
			}
			return drive()
		case heard != nil:
			return r.Refresh()
		}
	}
	return ctx.Err()
}

func (r *Run) carryOn(ctx context.Context, flags []config.Flag, w Watcher) error {
	if err := r.CatchUp(nil); err != nil {
		return err
	}
	if r.Ended() {
		return r.tidy()
	}
	if err := r.checkFiles(ctx, w); err != nil {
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
	if err := r.Check(c, flags...); err != nil {
		return err
	}
	if err := r.keep(flags); err != nil {
		return err
	}
	return r.Drive(ctx, c, w)
}

// keep makes flags given on resuming last for later resumes too.
func (r *Run) keep(flags []config.Flag) error {
	kept := keptFlags(flags)
	if len(kept) == 0 {
		return nil
	}
	r.Flags = append(r.Flags, kept...)
	return r.SaveHeader()
}

// tidy does for an ended run what its process may have died before doing.
func (r *Run) tidy() error {
	proc.Sweep(r.ID)
	if err := r.Refresh(); err != nil {
		return err
	}
	return r.stop(r.Machine.Status, cmp.Or(r.Stopped, time.Now()))
}
