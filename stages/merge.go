package stages

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

const resolutionTries = 2

// merge lays the agent's work on the Space, unless it conflicts with what is there.
//
// It first restates the work as a change to the Space as it is now. A crash leaves
// each file as it was or as it should be, so merging that change again only
// finishes it, and keeps whatever a person has edited meanwhile.
func (x trip) merge(ctx context.Context) error {
	x.task.Tools(1)
	defer x.task.Tools(0)
	x.merging.Lock()
	defer x.merging.Unlock()
	r, ours, m, err := x.restate(ctx, workspace.Span{From: x.From, To: x.Work.Tree}, x.Phase == landing)
	if err != nil {
		return err
	}
	if len(m.Conflicts) > 0 {
		if _, err := x.own().commit(ctx, x.At.String()); err != nil {
			return err
		}
		x.From, x.Work, x.Open = ours, m, m.Conflicts
		return x.save(x.errand, conflicted)
	}
	if x.From, x.Work = ours, m; x.task.Tentative && x.Phase != landing {
		x.Trial = workspace.Span{From: ours, To: m.Tree}
	}
	if err := x.save(x.errand, landing); err != nil {
		return err
	}
	if err := x.Aside(ctx, func() error { return r.Lay(ctx, ours, m.Tree) }); err != nil {
		return err
	}
	x.onTrial = x.Trial
	return x.save(x.errand, merged)
}

// restate returns the Space as it is now, and as it would be with a change. If
// laying that change had begun, it is finished first. The caller holds merging.
func (x *Executor) restate(ctx context.Context, change workspace.Span, begun bool) (r worktree.Repo, now string, m worktree.Merge, err error) {
	if r, err = x.repo(); err == nil {
		now, err = x.checkout.Snapshot(ctx, "merge")
	}
	if err == nil && begun {
		if err = x.Aside(ctx, func() error { return r.FinishLay(ctx, change.From, change.To, now) }); err == nil {
			now, err = x.checkout.Snapshot(ctx, "merge")
		}
	}
	if err == nil {
		m, err = r.Merge(ctx, change.From, now, change.To)
	}
	return r, now, m, err
}

// resolve gives the agent one attempt at its conflicts, in its own worktree.
func (x trip) resolve(ctx context.Context) error {
	r, err := x.own().repo()
	if err == nil && x.Phase == conflicted {
		if err = x.layOwn(context.WithoutCancel(ctx), x.Work.Tree); err == nil {
			err = x.save(x.errand, resolving)
		}
	}
	if err != nil {
		return err
	}
	files := strings.Join(x.Open[:min(len(x.Open), maxListed)], ", ")
	if x.Tries == resolutionTries {
		return ownOutcome{engine.Outcome{Text: strings.Join(x.Work.Reasons, "\n"), Failure: failed(machine.ReasonConflict,
			"after %d attempts its work still conflicts in %s; the other side is in %s, and its own on branch %s",
			resolutionTries, files, x.Dir, x.Own.Branch)}}
	}
	x.task.Warn(fmt.Sprintf("conflicts with earlier work in %s, and is asked to resolve that", files))
	outcome, err := x.ask(ctx, &conversation{task: x.task, session: x.Session, opening: func(remembers bool) string { return x.conflictPrompt(r, remembers) }})
	if err != nil && (ctx.Err() != nil || outcome.Hold != "" || outcome.Final) {
		return err
	}
	if x.Tries++; err != nil {
		return x.save(x.errand, resolving)
	}
	return x.review(context.WithoutCancel(ctx), r, value.Text(outcome.Output))
}

// review takes the worktree as the agent's work, if no conflict stands in it.
func (x trip) review(ctx context.Context, r worktree.Repo, reply string) error {
	now, err := x.own().current(ctx)
	if err != nil {
		return err
	}
	kept := func(name string) bool {
		return !slices.Contains(x.Open, name) || slices.ContainsFunc(strings.Split(reply, "\n"), func(line string) bool {
			return strings.Trim(line, " \r`") == "keep: "+strings.TrimPrefix(name, r.Prefix)
		})
	}
	open, err := r.Unresolved(ctx, x.Work, now, kept)
	if err != nil {
		return err
	}
	if x.Open = open; len(open) > 0 {
		return x.save(x.errand, resolving)
	}
	x.Work = worktree.Merge{Tree: now}
	return x.save(x.errand, worked)
}

func (x trip) conflictPrompt(r worktree.Repo, remembers bool) string {
	text := "Other work was merged while you did yours, and the two conflict. Your workspace now holds both. " +
		"Resolve the conflicts in these files, so that what each side meant to do is done, and change nothing else:\n"
	for _, name := range x.Open {
		text += "\n- " + strings.TrimPrefix(name, r.Prefix)
	}
	text += fmt.Sprintf("\n\nIn a text file, the other work follows the marker that names %s, and yours ends at the one that names %s. Leave no marker. "+
		"A file with no markers is a binary one, or one that a side deleted or moved; HEAD has your side. "+
		"To accept such a file as it is now, put `keep: PATH` on a line of your reply. Do not commit.\n\nThis is what git reported. %s",
		x.Work.Labels[0], x.Work.Labels[1], value.Quote("conflicts", strings.Join(x.Work.Reasons, "\n")))
	if !remembers {
		text += "\n\nYou have already done the task that follows; do not do it again. " + value.Quote("task", x.task.Inputs.Prompt)
	}
	return text
}
