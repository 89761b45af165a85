package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/worktree"
)

// maxReaped is how many worktrees the start of one run may remove.
const maxReaped = 25

// A WorktreeReport names a worktree that a run has left.
type WorktreeReport struct {
	Stage  string `json:"stage,omitempty"` // the call or the agent that it is for
	Branch string `json:"branch"`
	Dir    string `json:"dir"`
	Base   string `json:"base"`
}

// A WorktreeState is a worktree, and what keeps it from being removed.
type WorktreeState struct {
	WorktreeReport
	Run     string         `json:"run"`
	Made    time.Time      `json:"made"`
	Kept    worktree.Guard `json:"kept"`
	Removed bool           `json:"removed"`
	Error   string         `json:"error,omitempty"`
}

func reportOf(w worktree.Worktree) WorktreeReport {
	return WorktreeReport{w.Stage, w.Branch, w.Root, w.Base}
}

func repoAt(dir string, c *config.Config) (worktree.Repo, error) {
	r, err := worktree.At(dir)
	r.Timeout = c.Worktrees.GitTimeout
	return r, err
}

// checkIsolation refuses a plan with an isolated workflow where there can be no worktree.
func (h *Host) checkIsolation(p *plan.Plan) error {
	stages := everyStage(p)
	i := slices.IndexFunc(stages, func(s *plan.Stage) bool { return s.Steps[0].Kind == plan.OpenWorktree })
	if i < 0 {
		return nil
	}
	r, err := repoAt(h.Workspace(), h.Config)
	if err == nil {
		err = r.Usable(context.Background())
	}
	if err != nil {
		return Usage(fmt.Errorf("%s has isolation: worktree, but %w", stages[i].Def.Name.Pos.File.Name, err))
	}
	return nil
}

// hideWorktrees has git ignore their folder before any step begins. A guard or snapshot that
// was set earlier would take the files of a new worktree for an agent's doing.
// Whatever goes wrong here is reported by the step that makes one.
func (r *Run) hideWorktrees(c *config.Config) {
	p := r.Machine.Plan
	if len(p.Protect) > 0 || r.borrowed != nil || slices.ContainsFunc(everyStage(p), (*plan.Stage).MayBranch) {
		if repo, err := repoAt(r.Workspace, c); err == nil {
			_, _ = repo.Directory(c.Worktrees.Directory)
		}
	}
}

// canPart returns the engine's CanPart.
func (r *Run) canPart(ctx context.Context, c *config.Config, w Watcher) func() bool {
	return sync.OnceValue(func() bool {
		repo, err := repoAt(r.Workspace, c)
		if err != nil || !c.Worktrees.Enabled {
			return false
		}
		if err = repo.Usable(ctx); err == nil {
			err = repo.CanMerge(ctx)
		}
		if err != nil && ctx.Err() == nil {
			w.Note(fmt.Sprint("agents that write at the same time will share one tree: ", err))
		}
		return err == nil
	})
}

func (r *Run) worktrees() (list []WorktreeReport) {
	repo, err := worktree.At(r.Workspace)
	if err != nil {
		return nil
	}
	for _, w := range repo.List() {
		if w.Run == r.ID {
			list = append(list, reportOf(w))
		}
	}
	return list
}

// A Sweep says which worktrees to look at, and how many of them to remove.
type Sweep struct {
	MinAge time.Duration
	Remove int
}

// Worktrees inspects the worktrees that fleet made in this repository, and removes those that nothing guards.
func (h *Host) Worktrees(ctx context.Context, s Sweep) ([]WorktreeState, error) {
	repo, err := repoAt(h.Dir, h.Config)
	if err != nil {
		return nil, Usage(err)
	}
	inspector, states := worktree.Inspector{Repo: repo, IsLive: h.isLive}, []WorktreeState{}
	for _, w := range repo.List() {
		if time.Since(w.Made) < s.MinAge {
			continue
		}
		state := WorktreeState{WorktreeReport: reportOf(w), Run: w.Run, Made: w.Made}
		if state.Kept, err = inspector.Guard(ctx, w); state.Kept == "" && s.Remove > 0 {
			err = repo.Remove(ctx, w.Name())
			state.Removed, s.Remove = err == nil, s.Remove-1
		}
		if err != nil {
			state.Error = err.Error()
		}
		if states = append(states, state); state.Removed && s.Remove == 0 {
			break
		}
	}
	return states, ctx.Err()
}

// isLive reports whether a run may still use its worktrees. In doubt, it may.
func (h *Host) isLive(owner worktree.Owner) bool {
	store, err := h.Store()
	if err != nil {
		return true
	}
	r, err := store.Find(owner.Run, "")
	if errors.Is(err, journal.ErrNoRun) { // it is another home's, or was deleted
		_, err := os.Stat(owner.RunDir)
		return !errors.Is(err, os.ErrNotExist)
	}
	return err != nil || !r.Over()
}

// reap removes old worktrees that hold no work. It never fails a run.
func (h *Host) reap(ctx context.Context, c config.Worktrees, w Watcher) {
	if !c.Reap || h.checkout.Root == "" {
		return
	}
	states, _ := h.Worktrees(ctx, Sweep{MinAge: time.Duration(min(c.RetentionDays, 100_000)) * 24 * time.Hour, Remove: maxReaped})
	for _, state := range states {
		if state.Removed {
			w.Note("removed the old worktree " + state.Dir)
		}
	}
}
