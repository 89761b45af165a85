package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/provider/openclaw"
	"github.com/fleet/fleet/internal/runs"
)

// A Target is what a person means by a name: a standing agent, a role, or else a run.
type Target struct {
	Name    string
	Gateway *openclaw.Gateway // if it is a standing agent
	Run     *runs.Run         // if it is a run

	host  *runs.Host
	stage string
}

// A Step is a place in a run. With no Stage it is the only one that is running.
type Step struct {
	Run   string `json:"run"`
	Stage string `json:"stage"`
}

// Find resolves a name. Only a run takes a stage.
func Find(h *runs.Host, name, stage string) (*Target, error) {
	t := &Target{Name: name, host: h, stage: stage}
	agent, standing := h.Config.Ops.Agent(name)
	if standing {
		t.Gateway = &openclaw.Gateway{Agent: agent}
	} else if work, err := ledger.Work(h, name); err != nil {
		return nil, err
	} else if _, err := h.Catalog.Role(name); name == "" || len(work) == 0 && err != nil && !slices.Contains(definitions.AgentTypes, name) {
		if t.Run, err = h.Load(name); errors.Is(err, journal.ErrNoRun) {
			return nil, runs.Usage(fmt.Errorf("%q is no agent in config.json and no role, and %w", name, err))
		}
		return t, err
	}
	if stage != "" {
		return nil, runs.Usage(fmt.Errorf("--stage goes with a run, and %s is an agent", name))
	}
	return t, nil
}

// Work returns an agent's work that keep accepts, oldest first. A role's is that of this project, and of runs that are still stored.
func (t *Target) Work(keep func(journal.Work) bool) (kept []journal.Work, _ error) {
	work, err := ledger.Work(t.host, t.Name)
	if err != nil {
		return nil, err
	}
	store, err := t.host.Store()
	for _, w := range work {
		if !keep(w) {
			continue
		} else if r, err := store.Find(w.Run, ""); err == nil && (t.Gateway != nil || r.Workspace == t.host.Workspace()) {
			kept = append(kept, w)
		}
	}
	return kept, err
}

func isPending(w journal.Work) bool { return w.Outcome == journal.Pending }

// Steps returns where the target is at work.
func (t *Target) Steps() ([]Step, error) {
	if t.Run != nil && t.Run.Course != nil {
		return nil, runs.Usage(fmt.Errorf("run %s is on Temporal, where a single step cannot be reached; fleet cancel ends it", t.Run.ID))
	} else if t.Run != nil {
		return []Step{{t.Run.ID, t.stage}}, nil
	}
	work, err := t.Work(isPending)
	steps := []Step{}
	for _, w := range work {
		steps = append(steps, Step{w.Run, w.Latest})
	}
	return steps, err
}

// Stop cancels a dispatched task, or halts a step of any other run. It returns the step in full.
func (t *Target) Stop(ctx context.Context, s Step, w runs.Watcher) (Step, error) {
	r, err := t.host.Load(s.Run)
	if err != nil {
		return s, err
	}
	if r.Dispatch != nil && !r.Ended() {
		return Step{r.ID, r.Machine.Plan.Root.Stages[0].Name}, r.Cancel(ctx, w)
	}
	at, err := r.Halt(ctx, s.Stage)
	return Step{r.ID, at.String()}, err
}
