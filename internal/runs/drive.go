package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/retention"
	"github.com/fleet/fleet/stages"
)

// tendEvery is how often a run that loops, and so may never stop, sees to old logs.
const tendEvery = 10 * time.Minute

// A Watcher follows a run as it is driven. It is called from one goroutine.
type Watcher interface {
	// Event sees each event just before the machine does.
	Event(machine.Event)
	Change(machine.Change)
	Notice(engine.Notice)
	Note(text string)
}

// Drive carries a run that this process owns on, until it ends, waits, or ctx
// ends. Nothing of the run is left running afterwards.
func (r *Run) Drive(ctx context.Context, c *config.Config, w Watcher) error {
	if r.Course != nil {
		return r.Course.Begin(ctx, w)
	}
	p := r.stageParams(c)
	if err := r.addServers(&p, w); err != nil {
		return err
	}
	r.Apart = r.Apart && (r.Machine.Root() != nil || r.canPart(ctx, c, w)())
	if r.hideWorktrees(c); r.Machine.Root() == nil {
		r.host.reap(ctx, c.Worktrees, w)
	}
	env, unlock, err := r.lockCheckout(ctx, &p, w)
	if err != nil {
		return err
	}
	r.unlock = unlock
	defer func() { r.unlock(); r.unlock = nil }()
	p.Env = slices.Concat(p.Env, env)
	return r.drive(ctx, p, w)
}

func (r *Run) drive(ctx context.Context, p stages.Params, w Watcher) error {
	budget, err := r.budget(p.Config)
	if err != nil {
		return err
	}
	sweep := proc.Sweeper(r.ID)
	if r.Machine.Root() != nil {
		if left := proc.Sweep(r.ID); left > 0 {
			w.Note(fmt.Sprint("leftover processes ended: ", left))
		}
		err = r.list(machine.Running, time.Time{})
	}
	if err == nil && r.Tree == "" && r.Machine.Plan.ReadsDiff && r.Machine.Plan.Root.Open == nil {
		if r.Tree, err = p.Workspace.Snapshot(ctx, "start"); err == nil && r.Machine.Root() != nil {
			err = r.SaveHeader()
		}
		p.Tree = r.Tree
	}
	if err != nil {
		return err
	}
	var tended time.Time
	r.Machine.Notify = func(change machine.Change) {
		if change.Rule != nil && change.Rule.Route == plan.Loop && change.At.Visit > 1 && time.Since(tended) > tendEvery {
			tended = time.Now()
			retention.Tend(ctx, r.host.store, p.Config, r.Run, false)
		}
		if w.Change(change); change.Stage.Def.Artifact != nil && len(r.Machine.Artifacts) <= maxEagerArtifacts {
			_ = r.saveArtifacts() // tried again, and reported, when the run stops
		}
	}
	defer func() { r.Machine.Notify = nil }()
	canPart, mayMerge := r.canPart(ctx, p.Config, w), (func() bool)(nil)
	if r.Apart {
		lock, _, err := r.checkoutLock(r.Workspace)
		if err != nil {
			return err
		}
		defer lock.Close()
		canPart = func() bool { return true } // it holds no lock, so it may not share the tree
		mayMerge, p.AwaitCheckout = mergeTurn(ctx, lock, w)
	}
	executor := stages.New(p)
	if err := p.Workspace.Adopt(func() error { return executor.ForgetCheckout(context.WithoutCancel(ctx)) }); err != nil {
		return err
	}
	if slices.ContainsFunc(everyStage(r.Machine.Plan), (*plan.Stage).MayBranch) {
		drop := executor.KeepSpares()
		defer func() {
			if err := drop(); err != nil {
				w.Note(fmt.Sprint("the files of a merged worktree cannot be removed: ", err))
			}
		}()
	}
	params := engine.Params{
		Machine: r.Machine, With: r.with, Journal: r, Executor: executor, Lane: executor.Lane, CanPart: canPart, MayMerge: mayMerge,
		MaxWorkers: p.Config.MaxWorkers, Watchdog: watchdog(p.Config.Watchdog), Budget: budget,
		Observe: func(e machine.Event) { r.learnSecrets(e); r.noteWork(e, p.Config); w.Event(e) }, Notice: func(n engine.Notice) { r.notice(n, w) },
	}
	if (!r.visitor || r.borrowed != nil) && !r.atGateway() {
		if r.Loop != nil {
			params.Executor, params.MaxNoops = sleeper{executor, r}, r.Loop.MaxNoops
		}
		if err := r.withHistory(ctx, &params, executor, w); err != nil {
			return err
		}
	}
	status, err := engine.Drive(ctx, params)
	if sweep(); r.unlogged != nil {
		w.Note(r.unlogged.Error())
	}
	if err != nil {
		return err
	}
	if err = r.stop(status, time.Now()); err == nil {
		retention.Tend(ctx, r.host.store, p.Config, r.Run, r.Ended())
	}
	return err
}

// notice lists a run as waiting while it is parked for a quota. A journal that
// cannot be written is reported by the next commit.
func (r *Run) notice(n engine.Notice, w Watcher) {
	switch {
	case n.Kind == engine.Parked && r.reason(machine.Waiting) == string(machine.Quota):
		_ = r.list(machine.Waiting, time.Time{})
	case n.Kind == engine.Unparked && r.Status == machine.Waiting:
		_ = r.list(machine.Running, time.Time{})
	case n.Message != "":
		w.Notice(n)
	}
}

func (r *Run) list(status machine.Status, stopped time.Time) error {
	return r.Record(status, journal.Summary{Reason: r.reason(status), Usage: r.Machine.Usage, Stopped: stopped})
}

// stop brings what is kept beside the journal up to date with it.
func (r *Run) stop(status machine.Status, at time.Time) error {
	return errors.Join(r.saveArtifacts(), r.releaseItems(), r.list(status, at))
}

// reason says why a run with this status failed or waits.
func (r *Run) reason(status machine.Status) string {
	switch status {
	case machine.Failed:
		return string(r.Machine.Root().Failure.Reason)
	case machine.Waiting:
		for _, held := range r.Machine.Steps(machine.StepHeld) {
			if hold := held.Step.Hold; hold == machine.Login || hold == machine.Quota || hold == machine.Budget {
				return string(hold)
			}
		}
	}
	return ""
}
