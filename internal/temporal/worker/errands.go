package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/sdk/activity"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/worktree"
)

// admitTries is how often workers try a run's remote before the run is refused.
const admitTries = 4

// admit agrees to a run, once its files are here.
func (w *Worker) admit(ctx context.Context) (a flow.Admission, err error) {
	defer beat(ctx)()
	g, err := w.guest(ctx)
	if err != nil {
		return a, err
	}
	if a = (flow.Admission{Worker: w.queue, Policy: g.policy, Budget: g.spec.Budget.Within(runs.Budget(plan.Budget{}, w.host.Config, nil)), Start: g.spec.Start}); a.Start.Commit != "" {
		err = g.cache.Fetch(ctx, a.Start)
	} else {
		a.Start, err = g.checkOut(ctx, "origin/"+g.spec.Branch, g.spec.Branch)
	}
	if err != nil && activity.GetInfo(ctx).Attempt >= admitTries {
		w.dismiss(g.spec.Run)
		return a, refuse(fmt.Errorf("the worker cannot get the run's files from %s: %w", g.spec.Repository, err))
	}
	return a, err
}

// checkOut pushes a snapshot of a revision on the remote, where NAME also means origin/NAME.
func (g *guest) checkOut(ctx context.Context, revision, branch string) (s ferry.Snapshot, err error) {
	if err := g.cache.FetchBranches(ctx); err != nil {
		return s, err
	}
	for _, name := range []string{"origin/" + revision, revision} {
		if commit, err := g.cache.Git().Line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}"); err == nil {
			if s, err = g.cache.Checkout(ctx, commit, branch); err != nil {
				return s, err
			}
			return s, g.cache.Push(ctx, s)
		}
	}
	return s, fmt.Errorf("%q is %w", revision, errNoRevision)
}

var errNoRevision = errors.New("no branch or commit of the remote")

// open makes the Space of an isolated workflow. That takes only a snapshot on a new branch.
func (g *guest) open(ctx context.Context, job flow.Job, t *engine.Task) (done flow.Done, err error) {
	name := worktree.Name(value.Text(t.Inputs.Value), g.spec.Run, t.At.Path)
	done.Folders, done.Event = job.Folders, machine.Event{Kind: machine.Finished, Address: t.At, Result: &machine.Result{}}
	start := job.Work
	start.Branch = "fleet/" + name
	if t.Inputs.Base != "" {
		if err = g.cache.Fetch(ctx, job.Work); err == nil {
			base := t.Inputs.Base
			if rest, ok := strings.CutPrefix(base, "HEAD"); ok {
				base = job.Work.Head + rest
			}
			start, err = g.checkOut(ctx, base, start.Branch)
		}
	}
	if errors.Is(err, errNoRevision) {
		done.Event.Result.Failure = machine.Failure{Reason: machine.ReasonError, Message: "cannot make a worktree: " + err.Error()}
		return done, nil
	}
	done.Work, done.Opened = start, &engine.Space{Dir: flow.Place(g.spec.Run, name), Branch: start.Branch, Base: start.Head, Tree: start.Tree}
	done.Event.Result.Output = value.Of(done.Opened.Output())
	return done, err
}

// merge joins the changes of steps that worked in different checkouts.
func (w *Worker) merge(ctx context.Context, p flow.Pair) (flow.Answer, error) {
	return w.answer(ctx, p, func(g *guest, a *flow.Answer) (err error) {
		a.Merged, err = g.cache.Merge(ctx, p.Earlier, p.Later)
		if conflict, ok := errors.AsType[ferry.ConflictError](err); ok {
			a.Conflict = conflict.Error()
			return nil
		} else if err != nil || a.Merged == p.Earlier || a.Merged == p.Later {
			return err
		}
		return g.cache.Push(ctx, a.Merged)
	})
}

// diff gives run.diff.
func (w *Worker) diff(ctx context.Context, p flow.Pair) (flow.Answer, error) {
	return w.answer(ctx, p, func(g *guest, a *flow.Answer) error {
		patch, err := g.cache.Git().Output(ctx, "diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--relative="+g.spec.Prefix, p.Earlier.Tree, p.Later.Tree)
		if err == nil {
			a.Diff, err = value.Encode(g.values, patch)
		}
		return err
	})
}

func (w *Worker) answer(ctx context.Context, p flow.Pair, work func(*guest, *flow.Answer) error) (a flow.Answer, err error) {
	defer beat(ctx)()
	g, err := w.guest(ctx)
	if err == nil {
		err = g.cache.Fetch(ctx, p.Earlier, p.Later)
	}
	if a.Worker = w.queue; err == nil {
		err = work(g, &a)
	}
	return a, err
}

// release clears up after a run that has ended.
func (w *Worker) release(ctx context.Context) error {
	defer beat(ctx)()
	g, err := w.guest(ctx)
	if err != nil {
		return err
	}
	w.dismiss(g.spec.Run)
	return g.remove(ctx)
}

// clear removes what a run that ended long ago has left for others to read.
func (w *Worker) clear(ctx context.Context, spec flow.Spec) error {
	defer beat(ctx)()
	if _, err := w.values(spec); err != nil {
		return err
	}
	return w.link.Clear(ctx, spec, w.cache(spec))
}
