package runs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// heldVariable names a checkout and the run that holds it. Runs that its stages
// start there take turns with one another, since it waits for them.
const heldVariable = "FLEET_CHECKOUT"

// lockCheckout keeps a run whose agents can write apart from every other in
// its checkout that has such agents, or steps that check the tree. It returns
// what to add to the environment of the run's processes.
func (r *Run) lockCheckout(ctx context.Context, p *stages.Params, w Watcher) (env []string, unlock func(), err error) {
	writes, checks := treeUse(r.Machine.Plan, p)
	if r.Apart || r.atGateway() || r.borrowed != nil || !checks && !writes {
		return nil, func() {}, nil
	}
	return r.holdCheckout(ctx, r.Workspace, writes, w.Note, r.queue)
}

// queue makes a run that waits for its checkout one that can be listed and cancelled.
func (r *Run) queue() (giveUp bool, err error) {
	if r.Machine.Root() == nil {
		began, err := engine.Beginning(r.Run, r.with)
		if err == nil {
			_, err = r.Machine.Apply(began)
		}
		if err == nil {
			err = r.Commit([]machine.Event{began})
		}
		return false, err
	}
	r.setOff()
	return r.CancelRequested()
}

func keepWaiting() (giveUp bool, err error) { return false, nil }

// holdCheckout takes the lock of the checkout that holds dir: alone if it writes, else shared.
// While another has it, meanwhile is called again and again.
func (r *Run) holdCheckout(ctx context.Context, dir string, writes bool, note func(string), meanwhile func() (giveUp bool, err error)) (env []string, unlock func(), err error) {
	lock, env, err := r.checkoutLock(dir)
	if err != nil {
		return nil, nil, err
	}
	got, err := tryLock(lock, writes)
	if err == nil && !got {
		note("waiting for another run to finish with " + cmp.Or(workspace.Find(dir).Root, dir))
		err = awaitLock(ctx, lock, writes, meanwhile)
	}
	return env, func() { _ = lock.Close() }, err
}

// awaitLock takes a lock once it is free, unless meanwhile gives up first.
func awaitLock(ctx context.Context, lock *flock.Flock, alone bool, meanwhile func() (giveUp bool, err error)) error {
	for {
		if got, err := tryLock(lock, alone); got || err != nil {
			return err
		} else if giveUp, err := meanwhile(); giveUp || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// tryLock takes a lock anew if `fleet gc` removed its file in the same instant.
func tryLock(lock *flock.Flock, alone bool) (bool, error) {
	try := lock.TryRLock
	if alone {
		try = lock.TryLock
	}
	for {
		if got, err := try(); !got {
			return false, err
		}
		held, err := lock.Stat()
		if named, _ := os.Stat(lock.Path()); err != nil || os.SameFile(held, named) {
			return true, err
		}
		_ = lock.Unlock()
	}
}

// checkoutLock returns the lock of the checkout that holds dir, and the environment for its holder's processes.
func (r *Run) checkoutLock(dir string) (_ *flock.Flock, env []string, err error) {
	name := fmt.Sprintf("%.12x", sha256.Sum256([]byte(cmp.Or(workspace.Find(dir).Root, dir))))
	env = []string{heldVariable + "=" + name + "-" + r.ID}
	if held := filepath.Base(r.host.Getenv(heldVariable)); strings.HasPrefix(held, name) {
		name = held
	}
	path := filepath.Join(r.host.Config.Home, "checkouts", name+".lock")
	return flock.New(path), env, os.MkdirAll(filepath.Dir(path), 0o700)
}

// treeUse reports whether a plan has agents that can change the caller's tree, and steps that check it.
func treeUse(p *plan.Plan, given *stages.Params) (writes, checks bool) {
	if p.Root.Open != nil {
		return false, false
	}
	checks = len(p.Protect) > 0
	for _, s := range stagesThrough(p, (*plan.Step).Shares) {
		for _, step := range s.Steps {
			writes = writes || step.Kind == plan.Agent && step.Role.Profile.Writes()
			checks = checks || step.IsGate() && step.IsProcess() || given.ChecksTree(step)
		}
	}
	return writes, checks
}

// WithCheckout does work while no other run is using the checkout that holds the workspace.
func (r *Run) WithCheckout(ctx context.Context, w Watcher, work func() error) error {
	_, unlock, err := r.holdCheckout(ctx, r.host.Workspace(), true, w.Note, keepWaiting)
	if unlock != nil {
		defer unlock()
	}
	if err != nil {
		return err
	}
	return work()
}
