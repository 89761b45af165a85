package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/history"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// unrecorded says why a run takes no snapshots, or returns "". A folder that is
// no project may be huge, so it gets them only if the plan needs some anyway.
func (r *Run) unrecorded() string {
	p := r.Machine.Plan
	hasAgent := slices.ContainsFunc(everyStage(p), func(s *plan.Stage) bool {
		return slices.ContainsFunc(s.Steps, func(step *plan.Step) bool { return step.Role != nil })
	})
	if !hasAgent {
		return "it has no agent"
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	switch {
	case len(p.Protect) > 0 || p.ReadsDiff || p.Root.Open != nil:
		return ""
	case workspace.Find(r.Workspace).Root == "":
		return "it works outside a git repository"
	case r.Workspace == home:
		return "it works in your home folder"
	}
	return ""
}

// withHistory has a drive take snapshots and, if the run is a fork, reuse results.
func (r *Run) withHistory(ctx context.Context, p *engine.Params, x *stages.Executor, w Watcher) error {
	if r.Fork != nil {
		var seed history.Seed
		stored, err := r.Get(r.Fork.Seed)
		if err == nil {
			err = json.Unmarshal(stored, &seed)
		}
		if err != nil {
			return fmt.Errorf("the results that run %s reuses: %w", r.ID, err)
		}
		seed.Plant(p, func(t *engine.Task, reused engine.Outcome) engine.Outcome {
			return x.Reclaim(context.WithoutCancel(ctx), t, reused)
		})
	}
	if r.unrecorded() != "" {
		return nil
	}
	recorder := history.NewRecorder(r.Machine, p.Journal, func(s engine.Space, name string) (string, string, error) {
		return x.Record(context.WithoutCancel(ctx), s, name) // what an interrupted step did is recorded too
	}, w.Note)
	observe := p.Observe
	p.Journal, p.Observe = recorder, func(e machine.Event) { observe(e); recorder.Observe(e) }
	return r.notePrinted()
}

// notePrinted keeps a log such as nohup.out from counting among the run's changes.
func (r *Run) notePrinted() error {
	before := len(r.Printed)
	for _, stream := range []string{"/dev/stdout", "/dev/stderr"} {
		file, _ := filepath.EvalSymlinks(stream)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !slices.Contains(r.Printed, file) {
			r.Printed = append(r.Printed, file)
		}
	}
	if len(r.Printed) == before || r.Machine.Root() == nil {
		return nil
	}
	return r.SaveHeader()
}

// A Past is a run that has been read together with its history.
type Past struct {
	*Run
	history *history.History
}

// LoadPast is Load for diff, undo and fork.
func (h *Host) LoadPast(name string) (*Past, error) {
	r, err := h.Open(name)
	if err != nil {
		return nil, err
	}
	r.recallVisit()
	p := &Past{r, history.New(r.Machine, r.Run)}
	return p, r.CatchUp(p.history.Observe)
}

// files returns what holds the snapshots of one of the run's Spaces.
func (r *Run) files(s engine.Space) *workspace.Workspace {
	return stages.New(r.stageParams(r.host.Config)).WorkspaceOf(s)
}

// WorksIn returns the folder that the run works in: its worktree, if it has one.
func (r *Run) WorksIn() string { return cmp.Or(r.Space().Dir, r.Workspace) }

// inherited returns the changes of the stages that a fork reuses.
func (r *Run) inherited() []workspace.Span {
	if r.Fork == nil || r.Fork.Before == r.Fork.After {
		return nil
	}
	return []workspace.Span{{From: r.Fork.Before, To: r.Fork.After}}
}

// find returns the steps of a stage, of which there is at least one.
func (p *Past) find(stage string) ([]*history.Step, error) {
	steps, err := p.history.Find(stage)
	if err != nil {
		return nil, Usage(fmt.Errorf("run %s: %w", p.ID, err))
	}
	return steps, nil
}
