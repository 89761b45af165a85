package stages

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/workspace"
)

// An entangledError names the files of tentative work that have since been changed in the same places.
type entangledError []string

func (e entangledError) Error() string {
	return "these files have changed since: " + strings.Join(e[:min(len(e), maxListed)], ", ")
}

// withdraw ends an attempt at tentative work. If its gates refused it, the work
// leaves the Space for its worktree, where a retry goes on. Its text says where the work is.
func (x *Executor) withdraw(ctx context.Context, t *engine.Task) engine.Outcome {
	t.Tools(1)
	defer t.Tools(0)
	e, err := x.errandOf(agentOf(t.At))
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	trip := trip{x, e, t, io.Discard}
	defer x.spaces.Delete(e.Own.Branch)
	defer x.tryOut(workspace.Span{})
	switch {
	case e.Phase == unmade && t.Refused:
		return engine.Outcome{Text: "The work stays in the tree, as its agent had no worktree."}
	case e.Phase == unmade:
		return engine.Outcome{}
	case !t.Refused, e.Trial.From == e.Trial.To:
		trip.clear(ctx)
		return engine.Outcome{}
	}
	err = trip.sendBack(ctx)
	if _, entangled := errors.AsType[entangledError](err); entangled && e.Phase == merged {
		trip.clear(ctx)
		return engine.Outcome{Text: fmt.Sprintf("The work stays in the tree, as %v.", err)}
	} else if err != nil {
		return engine.Outcome{Failure: machine.Fault(fmt.Sprintf("cannot withdraw the work, which is kept in %s: %v", e.Own.Dir, err))}
	}
	return engine.Outcome{Text: "The work was taken out of the tree, and is on branch " + e.Own.Branch + "."}
}

// agentOf returns the agent's address, given that of any step of a tentative attempt.
func agentOf(at machine.Address) machine.Address {
	at.Step = 0
	return at
}

// sendBack takes the work out of the Space, and leaves its worktree and branch as the gates saw it.
func (x trip) sendBack(ctx context.Context) error {
	if x.Phase == working { // it was done before a crash
		return nil
	}
	err := x.takeOut(ctx)
	if err == nil {
		err = x.layOwn(ctx, x.Trial.To)
	}
	if err == nil {
		_, err = x.own().commit(ctx, x.At.String())
	}
	if err != nil {
		return err
	}
	x.From = x.Trial.From
	return x.save(x.errand, working)
}

// takeOut undoes the Trial in the Space, and keeps all other edits. It is safe to repeat, as merge is.
func (x trip) takeOut(ctx context.Context) error {
	x.merging.Lock()
	defer x.merging.Unlock()
	change := workspace.Span{From: x.Trial.To, To: x.Trial.From}
	if x.Phase == leaving {
		change = x.Leaving
	}
	r, ours, m, err := x.restate(ctx, change, x.Phase == leaving)
	if err != nil {
		return err
	} else if len(m.Conflicts) > 0 {
		return entangledError(m.Conflicts)
	}
	x.Leaving, x.onTrial = workspace.Span{From: ours, To: m.Tree}, workspace.Span{}
	if err := x.save(x.errand, leaving); err != nil {
		return err
	}
	return x.Aside(ctx, func() error { return r.Lay(ctx, ours, m.Tree) })
}

// requeue takes out tentative work whose turn was lost in a crash before its gates began, so that it merges at its next.
func (x trip) requeue(ctx context.Context) error {
	if err := x.takeOut(ctx); err != nil {
		return err
	}
	x.From, x.Work.Tree = x.Trial.From, x.Trial.To
	return x.save(x.errand, worked)
}

// tryOut notes the tentative work that is in the Space.
func (x *Executor) tryOut(work workspace.Span) {
	x.merging.Lock()
	defer x.merging.Unlock()
	x.onTrial = work
}

// settled is current, less any tentative work: no worktree should build on that.
func (x *Executor) settled(ctx context.Context) (string, error) {
	x.merging.Lock()
	defer x.merging.Unlock()
	if x.onTrial.From == x.onTrial.To {
		return x.checkout.Snapshot(ctx, "merge")
	}
	_, now, m, err := x.restate(ctx, workspace.Span{From: x.onTrial.To, To: x.onTrial.From}, false)
	if len(m.Conflicts) > 0 { // it will not be taken out
		return now, nil
	}
	return m.Tree, err
}
