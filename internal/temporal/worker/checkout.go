package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// An unfit error says that no worker with these settings could make a step's checkout.
type unfit struct{ error }

func (f *folder) root() string { return filepath.Join(f.home, "checkout") }

func (f *folder) git() git.Command {
	c := f.repo.Git()
	c.Dir = f.root()
	return c
}

// create makes the checkout as a job's snapshot has it. It borrows the cache's objects.
func (f *folder) create(ctx context.Context, job flow.Job) (err error) {
	f.repo = f.spec.Ferry(filepath.Join(f.root(), ".git"))
	f.files = workspace.New(f.root(), filepath.Join(f.home, "snapshots"), f.spec.Run+"/worker")
	dir := filepath.Join(f.root(), f.spec.Prefix)
	if err := cmp.Or(os.RemoveAll(f.home), os.MkdirAll(f.root(), 0o700)); err != nil {
		return err
	} else if err := f.clone(ctx, job.Work); err != nil {
		return err
	}
	now := job.Work
	if now.Tree, err = f.files.Snapshot(ctx, "tip"); err != nil {
		return err
	}
	if now.Tree != job.Work.Tree {
		if err = f.lay(ctx, now, job.Work); err == nil {
			now.Tree, err = f.files.Snapshot(ctx, "tip")
		}
	}
	if err = cmp.Or(err, f.compare(ctx, job.Work.Tree, now.Tree), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	} else if err := f.setUp(ctx, dir); err != nil {
		return err
	}
	header := journal.Header{Branch: job.Work.Branch, Base: cmp.Or(f.space.Base, job.Base), Gates: f.spec.Gates, DoD: f.spec.DoD, DefaultGate: f.spec.DefaultGate}
	executor, watchdog, err := f.run(runs.NewHost(f.config, dir, f.env), f.home, header).Executor(unwatched{})
	if err != nil {
		return unfit{err}
	}
	executor.Claims = f.claims
	f.useTasks(&executor.Tasks)
	f.executor, f.watchdog, f.tips = executor, watchdog, flow.Folders{Work: job.Work}
	return os.MkdirAll(f.scratchDir(), 0o700)
}

func (f *folder) clone(ctx context.Context, s ferry.Snapshot) error {
	if err := (git.Command{Inherited: os.Environ()}).Run(ctx, "init", "--quiet", "--template=", "--", f.root()); err != nil {
		return err
	}
	// What this worker's user ignores everywhere must not drop out of a snapshot.
	settings := fmt.Sprintf("[core]\n\texcludesFile = %q\n[remote \"origin\"]\n\turl = %q\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n", os.DevNull, f.spec.Repository)
	made, err := os.ReadFile(filepath.Join(f.repo.GitDir, "config"))
	err = errors.Join(err,
		os.WriteFile(filepath.Join(f.repo.GitDir, "config"), append(made, settings...), 0o600),
		os.WriteFile(filepath.Join(f.repo.GitDir, "objects", "info", "alternates"), []byte(filepath.Join(f.cache.GitDir, "objects")+"\n"), 0o600))
	if err == nil {
		err = f.repo.FetchBranches(ctx)
	}
	if err != nil {
		return err
	}
	return f.moveHead(ctx, s, "--hard")
}

// moveHead checks out a snapshot's commit and branch, by a mode of git reset.
func (f *folder) moveHead(ctx context.Context, s ferry.Snapshot, mode string) error {
	point := []string{"symbolic-ref", "HEAD", "refs/heads/" + s.Branch}
	if s.Branch == "" {
		point = []string{"update-ref", "--no-deref", "HEAD", s.Head}
	}
	if err := f.git().Run(ctx, point...); err != nil {
		return err
	}
	return f.git().Run(ctx, "reset", "--quiet", mode, s.Head, "--")
}

// lay changes the checkout from one snapshot to another.
func (f *folder) lay(ctx context.Context, from, to ferry.Snapshot) error {
	repo, err := worktree.At(f.root())
	if err == nil && from.Tree != to.Tree {
		err = repo.Lay(ctx, from.Tree, to.Tree)
	}
	if err == nil && (from.Head != to.Head || from.Branch != to.Branch) {
		err = f.moveHead(ctx, to, "--mixed")
	}
	return err
}

// compare refuses a checkout that lacks some of its snapshot, since the run would seem to have deleted that.
func (f *folder) compare(ctx context.Context, want, have string) error {
	if want == have {
		return nil
	}
	changes, err := f.repo.Git().Changes(ctx, want, have)
	if err != nil || len(changes) == 0 {
		return err
	}
	return unfit{fmt.Errorf("the worker cannot reproduce %s as the run has it; if git ignores it, commit it or take it out of the index", changes[0].Name)}
}

func (f *folder) setUp(ctx context.Context, dir string) error {
	script, printed := f.config.Worktrees.Setup, &git.Capped{Limit: 4 << 10}
	if script == "" {
		return nil
	}
	code, err := proc.Run(ctx, proc.Spec{Script: script, Dir: dir, Env: f.env, Tag: f.spec.Run + "/setup", Stderr: printed})
	if err == nil && code != 0 {
		return unfit{fmt.Errorf("the worker's worktrees.setup exited with code %d: %s", code, redact.New(f.env).String(string(printed.Text)))}
	}
	return err
}

// unwatched is the Watcher of a run that is followed from elsewhere.
type unwatched struct{}

func (unwatched) Event(machine.Event)   {}
func (unwatched) Change(machine.Change) {}
func (unwatched) Notice(engine.Notice)  {}
func (unwatched) Note(string)           {}
