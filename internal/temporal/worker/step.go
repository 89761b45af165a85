package worker

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// maxNotices keeps a step's result small.
const maxNotices = 50

// step does a job. An error means that nothing of it counts.
func (w *Worker) step(ctx context.Context, job flow.Job) (done flow.Done, err error) {
	defer beat(ctx)()
	defer func() { done.Worker, done.Leaving, done.Traces.At = w.queue, w.stopping.Err() != nil, job.Order.At }()
	g, err := w.guest(ctx)
	if err != nil {
		return done, err
	}
	t, err := job.Order.Task(g.plan, g.values)
	if err != nil {
		return done, err
	} else if t.Step.Kind == plan.OpenWorktree {
		return g.open(ctx, job, t)
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	defer context.AfterFunc(w.stopping, interrupt)()
	unbegun := flow.Done{Folders: job.Folders, Report: engine.Report{Event: machine.Event{Kind: machine.Interrupted, Address: t.At, Result: &machine.Result{}}}}
	if t.Step.IsProcess() {
		select {
		case w.seats <- struct{}{}:
			defer func() { <-w.seats }()
		case <-ctx.Done():
			return unbegun, nil
		}
	}
	if job.Unmerged != nil {
		if err := g.cache.Fetch(w.life, job.Unmerged.Later); err != nil {
			return done, err
		}
	}
	f := g.folder(job)
	switch err := f.enter(ctx, job); {
	case err == nil:
		return f.perform(ctx, w.life, job, t)
	case ctx.Err() != nil:
	case errors.As(err, new(ferry.ConflictError)):
		unbegun.Fail(machine.ReasonConflict, "the checkout that it shares: "+err.Error())
	case errors.As(err, new(unfit)):
		unbegun.Fail(machine.ReasonError, err.Error())
	default:
		return done, err
	}
	unbegun.Spoilt = true
	return unbegun, nil
}

// perform does a step in the folder. What it leaves is sent even if ctx ends, for as long as life lasts.
func (f *folder) perform(ctx, life context.Context, job flow.Job, t *engine.Task) (done flow.Done, err error) {
	f.localise(t)
	hide := ownSecrets(f.env)
	executor := engine.Executor(f.executor)
	if change := job.Unmerged; change != nil {
		executor = lander{f.executor, workspace.Span{From: change.Earlier.Tree, To: change.Later.Tree}}
	}
	p := engine.Params{Executor: discreet{executor, hide}, Watchdog: f.watchdog, Notice: func(n engine.Notice) {
		if n.Message = hide.String(n.Message); n.Kind != engine.Printed && len(done.Traces.Notices) < maxNotices {
			done.Traces.Notices = append(done.Traces.Notices, n)
		}
	}}
	err = f.guarded(t, func() (err error) {
		done.Report, err = job.Order.Perform(ctx, p, f.values, t)
		return err
	})
	if err == nil {
		done.Folders, err = f.record(life, done.Event.Result)
	}
	if err != nil {
		return done, err
	}
	f.sessions.Store(done.Event.Result.Session, true)
	// A passing fault of the remote must not cost the step's work.
	for pause := time.Second; ; pause *= 3 {
		if err = cmp.Or(f.send(life, done.Folders), f.traces(&done, t.At)); err == nil || pause > f.spec.Heartbeat {
			_ = os.Remove(stages.LogPath(f.executor.StateDir, t.At)) // or a repeat would send it again
			return done, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return done, err
		}
	}
}

// A lander merges an agent's finished work, where it would have the agent do it.
type lander struct {
	*stages.Executor
	work workspace.Span
}

func (l lander) Execute(ctx context.Context, t *engine.Task) engine.Outcome {
	return l.Land(ctx, t, l.work)
}

// localise makes a task one of this folder's own. A conversation can go on only where it began.
func (f *folder) localise(t *engine.Task) {
	places := strings.NewReplacer(cmp.Or(t.Space.Dir, flow.Place(f.spec.Run, flow.Workspace)), f.executor.Dir, flow.Place(f.spec.Run, flow.Scratch), f.scratchDir())
	in := &t.Inputs
	in.Prompt, in.Stdin, in.Dir = places.Replace(in.Prompt), places.Replace(in.Stdin), places.Replace(in.Dir)
	for i := range in.Env {
		in.Env[i] = places.Replace(in.Env[i])
	}
	if _, here := f.sessions.Load(t.Session); !here {
		t.Session = ""
	}
	t.Space = engine.Space{}
}

// traces stores a step's log, and the patch that its command to reapply names.
func (f *folder) traces(done *flow.Done, at machine.Address) (err error) {
	store := func(path string) (value.Value, error) {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return value.Encode(f.values, string(text))
	}
	if words, _ := shellquote.Split(done.Event.Result.Reapply); len(words) > 0 {
		if done.Traces.Patch, err = store(words[len(words)-1]); err != nil {
			return err
		}
	}
	done.Traces.Log, err = store(stages.LogPath(f.executor.StateDir, at))
	return err
}
