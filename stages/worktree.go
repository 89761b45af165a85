package stages

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/worktree"
)

// openWorktree makes the worktree of an isolated workflow. Its output is the Space.
func (x *Executor) openWorktree(ctx context.Context, t *engine.Task, log io.Writer) engine.Outcome {
	name := worktree.Name(value.Text(t.Inputs.Value), x.Run, t.At.Path)
	space, outcome := x.branchOff(ctx, t, log, name, t.At.Path, t.Inputs.Base)
	if !outcome.OK() {
		return outcome
	}
	inside := x.enter(space)
	r, err := inside.repo()
	if err == nil {
		err = r.WithholdIgnored(ctx)
	}
	if err != nil {
		return failedWith(err)
	}
	if x.forks(t.At.Path) { // its changes so far include those that it inherits
		space.Base, space.Tree = x.Base, x.Tree
		return engine.Outcome{Output: space.Output()}
	}
	if space.Tree, err = inside.Workspace.Snapshot(ctx, "start"); err != nil {
		return failedWith(err)
	}
	return engine.Outcome{Output: space.Output()}
}

// branchOff makes a worktree from the Space as it is now, or from base, and makes it ready for work.
func (x *Executor) branchOff(ctx context.Context, t *engine.Task, log io.Writer, name, stage, base string) (engine.Space, engine.Outcome) {
	t.Tools(1) // git and the setup command may be silent for as long as a tool may
	defer t.Tools(0)
	space, err := x.create(ctx, name, stage, base, t.Apart)
	if err != nil {
		return space, failedWith(fmt.Errorf("cannot make a worktree: %w", err))
	}
	setup := x.Config.Worktrees.Setup
	if setup == "" {
		return space, engine.Outcome{}
	}
	printed := &tail{log: log}
	code, err := proc.Run(ctx, proc.Spec{Script: setup, Dir: space.Dir, Env: x.environment(t), Tag: x.tag(t), Stdout: printed, Stderr: printed})
	switch {
	case err != nil:
		return space, failedWith(fmt.Errorf("worktrees.setup: %w", err))
	case code != 0:
		return space, engine.Outcome{Failure: failed(machine.ReasonExit, "worktrees.setup exited with code %d", code), ExitCode: &code, Text: printed.String()}
	}
	return space, engine.Outcome{}
}

func (x *Executor) create(ctx context.Context, name, stage, base string, hasty bool) (space engine.Space, err error) {
	settings := x.Config.Worktrees
	spec := worktree.Spec{Name: name, Hasty: hasty, Owner: worktree.Owner{Run: x.Run, RunDir: x.StateDir, Stage: stage}}
	home, err := x.root.repo()
	if err != nil {
		return space, err
	}
	from, err := x.repo()
	if err != nil {
		return space, err
	}
	if spec.Directory, err = home.Directory(settings.Directory); err != nil {
		return space, err
	}
	if x.forks(stage) {
		spec.Commit, spec.Tree, spec.Covers = x.Origin.Commit, x.Origin.Tree, home.Prefix
	} else if spec.Commit, err = from.Resolve(ctx, cmp.Or(base, "HEAD")); err == nil && base == "" {
		if spec.Tree, err = x.settled(ctx); hasty {
			spec.Spare = x.takeSpare(ctx, from)
		}
	}
	if err != nil {
		return space, err
	}
	made, err := from.Create(ctx, spec)
	if err != nil {
		return space, err
	}
	inside, err := from.In(made.Root)
	if err == nil {
		err = inside.Furnish(from, settings.Copy, settings.SymlinkNodeModules)
	}
	return spaceAt(from, made), err
}

// spaceAt returns the Space that stands in for r's folder in a worktree.
func spaceAt(r worktree.Repo, w worktree.Worktree) engine.Space {
	return engine.Space{Dir: filepath.Join(w.Root, r.Prefix), Branch: w.Branch, Base: w.Base}
}

func (x *Executor) commitWorktree(ctx context.Context, t *engine.Task) engine.Outcome {
	commit, err := x.commit(ctx, value.Text(t.Inputs.Value))
	if err != nil {
		return failedWith(err)
	}
	return engine.Outcome{Output: commit}
}

// commit commits the work of a workflow or an agent.
func (x *Executor) commit(ctx context.Context, whose string) (string, error) {
	r, err := x.repo()
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, fmt.Sprintf("Add the work of %s\n\nFleet-Run: %s\n", whose, x.Run))
}

func failedWith(err error) engine.Outcome {
	return engine.Outcome{Failure: failed(machine.ReasonError, "%v", err)}
}
