package flow

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/worktree"
)

// A draft is work that its Space does not have. It stands for the worktree of an agent that is
// Apart: a retry goes on from it, and if it is never merged it comes home as a worktree.
// Tentative work stays a draft while its gates judge it, so there is nothing to take out again.
type draft struct {
	Head
	From ferry.Snapshot // the Space's head that it builds on
}

// draftOf notes work in the record, as a new draft or in the place of an old one.
func (r *run) draftOf(o *engine.Order, old *draft, from, work ferry.Snapshot) *draft {
	h := Head{engine.Space{Branch: "fleet/" + worktree.Name("", r.spec.Run, o.At.String()), Base: from.Head, Tree: from.Tree}, o.At.String(), work}
	if old != nil {
		h.Space.Branch, h.Stage = old.Space.Branch, old.Stage
	}
	r.note(Entry{Head: &h})
	return &draft{h, from}
}

func (d *draft) whereabouts() string {
	return "comes back in a worktree, on branch " + d.Space.Branch + ", when the run ends"
}

// revise takes what a step left into its team's draft.
func (r *run) revise(job Job, t *team, done *Done) {
	switch {
	case job.Unmerged != nil && !done.Succeeded():
		t.retire(job.Slot)
	case job.Unmerged != nil, t.Draft == nil && done.Work != job.Work:
		t.Draft = r.draftOf(job.Order, t.Draft, job.Work, done.Work)
	case done.Work != job.Work:
		t.Draft = r.draftOf(job.Order, t.Draft, t.Draft.From, done.Work)
	}
}

// work has an agent that is Apart do its task, unless it has. It reports whether the work now waits for its turn.
func (r *run) work(ctx workflow.Context, o *engine.Order, t *team) (done Done, waits bool) {
	if t.Worked != nil && t.Worked.Event.Address == o.At {
		return Done{Report: t.Worked.Report}, true
	}
	t.Worked, done = nil, r.do(ctx, o, t, nil)
	if done.Succeeded() && (t.Draft != nil || o.Tentative) {
		t.Worked = &Done{Report: done.Report, Traces: Traces{At: o.At, Patch: done.Traces.Patch}}
		done.Traces.Patch = nil // it goes with the result
	} else if done.Event.Kind == machine.Finished && t.Draft != nil {
		done.Event.Result.Message += "; its work " + t.Draft.whereabouts()
	}
	return done, t.Worked != nil
}

// takeUpLine puts back in line the agents that awaited their turns as the workflow continued as new.
func (r *run) takeUpLine() {
	for _, place := range r.m.Steps(machine.StepStarted) {
		if t := r.Teams[unattempted(place.At).String()]; t != nil && t.Worked != nil {
			r.c.Arrive(place.At, t.Worked.Event.Result.Usage)
		}
	}
}

// land merges the work of an agent whose turn has come. A worker has the agent resolve any conflict.
func (r *run) land(ctx workflow.Context, o *engine.Order, t *team) Done {
	for {
		conflict, err := r.mergeDraft(ctx, o, t)
		if err != nil {
			done := r.lose(ctx, o, t, t.Worker, err)
			done.Event.Result.Usage = machine.Usage{} // no agent was at work
			return t.stopShort(done)
		} else if conflict == "" {
			done := *t.Worked
			t.Worked = nil
			return done
		}
		clear(t.Slots) // they hold work that will not be accepted as it is
		done := r.do(ctx, o, t, &Pair{t.Draft.From, t.Draft.Snapshot})
		worked, result := t.Worked.Event.Result, done.Event.Result
		worked.Reverted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(worked.Reverted, result.Reverted))))
		if worked.Reapply == "" {
			worked.Reapply, t.Worked.Traces.Patch = result.Reapply, done.Traces.Patch
		}
		if !done.Succeeded() {
			if result.Reason == machine.ReasonConflict { // the worker's words name its own folders
				result.Message = conflict + ", and it did not resolve that"
			}
			return t.stopShort(done)
		}
		worked.Usage.Add(result.Usage)
		done.Traces.Patch = nil
		r.trace(done.Traces)
	}
}

// stopShort ends an agent's turn with its work unmerged. If the step has failed, a retry
// starts afresh; if it is only held or lost, its work waits for another turn.
func (t *team) stopShort(done Done) Done {
	worked, result := t.Worked.Event.Result, done.Event.Result
	result.Reverted, result.Reapply, done.Traces.Patch = worked.Reverted, worked.Reapply, t.Worked.Traces.Patch
	result.Usage.Add(worked.Usage)
	if worked.Usage = (machine.Usage{}); done.Event.Kind == machine.Finished {
		result.Message += "; its work " + t.Draft.whereabouts()
		t.Draft, t.Worked = nil, nil
	}
	return done
}

// mergeDraft joins a team's draft with its Space's head, unless they conflict. That becomes
// the head, but for the turn of a tentative agent, where it becomes the draft that the gates judge.
func (r *run) mergeDraft(ctx workflow.Context, o *engine.Order, t *team) (conflict string, err error) {
	if t.Draft == nil {
		return "", nil
	}
	_ = r.merging.Lock(ctx)
	defer r.merging.Unlock()
	head := r.Heads[o.Space.Branch]
	a, err := r.join(ctx, cmp.Or(t.Worker, r.Teams[""].Worker), t.Draft.From, head, t.Draft.Snapshot)
	switch {
	case err != nil || a.Conflict != "":
	case o.Tentative && o.Turn:
		t.Draft = r.draftOf(o, t.Draft, head, a.Merged)
	default:
		r.moveHead(Head{o.Space, "", a.Merged})
		r.note(Entry{Head: &Head{Space: t.Draft.Space}})
		t.Draft = nil
	}
	return a.Conflict, err
}

// noteTrial has run.diff show tentative work from its turn until its gates have decided, since they may read it.
func (r *run) noteTrial(e ending, t *team) {
	switch o := e.order; {
	case !o.Tentative, o.Apart && (!o.Turn || !e.Succeeded()):
	case o.Step().Kind == plan.Withdraw, t.Draft == nil:
		delete(r.Trials, o.Space.Branch)
	default:
		r.Trials[o.Space.Branch] = t.Draft.Snapshot
	}
}

// withdraw ends an attempt at tentative work, which is merged unless its gates refused it.
func (r *run) withdraw(ctx workflow.Context, o *engine.Order, t *team) (done Done) {
	done.Event = machine.Event{Kind: machine.Finished, Address: o.At, Result: &machine.Result{}}
	if o.Refused {
		if t.Draft != nil {
			done.Event.Result.Text = value.Of("The work was left out of the tree, and " + t.Draft.whereabouts() + ".")
		}
	} else if conflict, err := r.mergeDraft(ctx, o, t); err != nil {
		return r.lose(ctx, o, t, t.Worker, err)
	} else if conflict != "" {
		done.Fail(machine.ReasonConflict, conflict+"; its work "+t.Draft.whereabouts())
	}
	return done
}
