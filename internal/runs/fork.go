package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/history"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// An Origin says which run, and which stage of it, a run was forked from.
type Origin struct {
	Run string `json:"run"`
	At  string `json:"at"`
}

func (r *Run) origin() *Origin {
	if r.Fork == nil {
		return nil
	}
	return &Origin{r.Fork.Run, r.Fork.At}
}

func (r *Run) worktreeOrigin() stages.Origin {
	if r.Fork == nil {
		return stages.Origin{}
	}
	return stages.Origin{Commit: r.Fork.Commit, Tree: r.Fork.Tree}
}

// Again returns what starts the run's workflow as it is now defined: its name
// or path, and the flags that the run had. A model is not kept for another provider.
func (r *Run) Again(given []config.Flag) (target string, flags []config.Flag, err error) {
	if r.Solo {
		return "", nil, Usage(fmt.Errorf("run %s is one prompt for one agent, with no workflow to fork; give the agent the prompt again", r.ID))
	} else if r.Workspace != r.host.Workspace() {
		return "", nil, Usage(fmt.Errorf("run %s belongs to %s; fork it from there", r.ID, r.Workspace))
	}
	words := slices.Clone(r.Flags)
	if r.Crew != "" {
		words = append(words, "--crew="+r.Crew)
	}
	flags, _, err = config.SplitFlags(words)
	if slices.ContainsFunc(given, func(f config.Flag) bool { return f.Setting.Flag == "provider" && !slices.Contains(words, f.String()) }) {
		flags = slices.DeleteFunc(flags, func(f config.Flag) bool { return f.Setting.Flag == "model" })
	}
	return cmp.Or(r.File, r.Workflow), flags, err
}

// NewFork is New for a run that goes on from just before a stage of another, in a
// worktree of its own. Params are laid over the source's. It also returns notes for the user.
func (h *Host) NewFork(ctx context.Context, source *Past, at string, p *plan.Plan, params map[string]any, flags []config.Flag) (_ *Run, notes []string, err error) {
	cut, point, err := source.cut(at)
	if err != nil {
		return nil, nil, err
	}
	if workspace.Find(h.Workspace()).Root == "" {
		return nil, nil, Usage(fmt.Errorf("a fork needs a worktree, but %s is not in a git repository", h.Workspace()))
	}
	isolated, err := h.PlanParams(h.Catalog)
	if isolated.Isolate, isolated.Gates = true, source.Gates; err == nil {
		p, err = plan.Compile(p.Root.Def, isolated)
	}
	with, unread := source.Params()
	if err := cmp.Or(err, unread); err != nil {
		return nil, nil, err
	}
	given := map[string]any{}
	for _, param := range p.Root.Def.Params {
		if old := with[param.Key()]; old != nil {
			given[param.Key()] = old
		}
	}
	maps.Copy(given, params)
	r, err := h.New(p, given, flags)
	if err != nil {
		return nil, nil, err
	}
	r.Fork = &journal.Fork{Run: source.ID, At: point}
	if notes, err = r.inherit(ctx, source, cut); err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, notes, nil
}

// cut also returns the point's name in full.
func (p *Past) cut(at string) (_ *history.Cut, point string, err error) {
	steps, err := p.find(at)
	if err != nil {
		return nil, "", err
	}
	point = steps[0].Visit()
	if p.Fork != nil && p.history.Inherits(steps[0]) {
		return nil, "", Usage(fmt.Errorf("run %s took over from run %s after %s; fork that one instead: fleet fork %[2]s --at %s", p.ID, p.Fork.Run, point, shellquote.Join(point)))
	}
	return p.history.CutAt(p.Space(), steps), point, nil
}

// inherit gives a fork that has not begun its files and its seed.
func (r *Run) inherit(ctx context.Context, source *Past, cut *history.Cut) (notes []string, err error) {
	f, space := r.Fork, source.Space()
	files := source.files(space)
	if f.Tree, f.Commit = cut.Tree, cut.Commit; f.Tree == "" {
		if f.Tree, err = files.Snapshot(ctx, "seen"); err == nil {
			_, f.Commit, err = workspace.Find(source.WorksIn()).Head()
		}
		notes = append(notes, fmt.Sprintf("run %s took no snapshots, as %s, so the fork begins from the files as they are now",
			source.ID, cmp.Or(source.unrecorded(), "it never came to an agent or a command")))
	}
	if spans := slices.Concat(source.inherited(), cut.Spans); err == nil && len(spans) > 0 {
		var whole workspace.Span
		whole, _, err = files.Compose(ctx, workspace.Changes{Spans: spans, Except: source.Printed})
		f.Before, f.After = whole.From, whole.To
	}
	if err != nil {
		return nil, err
	} else if f.Commit == "" {
		return nil, Usage(fmt.Errorf("the repository had no commit at %s to make a worktree from", f.At))
	}
	r.Base, r.Tree = cmp.Or(space.Base, source.Base), cmp.Or(space.Tree, source.Tree, f.Before, f.Tree)

	facts := map[string]string{"id": source.ID, "workspace": source.WorksIn(), "scratch": source.scratch(), "branch": cmp.Or(space.Branch, source.Branch), "base": r.Base}
	if r.Machine.Plan.ReadsDiff {
		if facts["diff"], err = files.Patch(ctx, workspace.Span{From: r.Tree, To: f.Tree}, false); err != nil {
			return nil, err
		}
	}
	seed, more, err := cut.Fit(ctx, history.Fork{Plan: r.Machine.Plan, With: r.with, Blobs: r.Run, Facts: facts})
	if misfit, ok := errors.AsType[history.Misfit](err); ok {
		return nil, Usage(fmt.Errorf("%w\n  to do it again: fleet fork %s --at %s", err, source.ID, shellquote.Join(misfit.Visit())))
	} else if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(seed)
	if err != nil {
		return nil, err
	}
	if f.Seed, err = r.Put(encoded); err != nil {
		return nil, err
	}
	notes = slices.Concat([]string{fmt.Sprintf("forked from run %s at %s; results reused: %d", f.Run, f.At, len(seed.Results))}, notes, more)
	trees := slices.DeleteFunc([]string{f.Tree, f.Before, f.After, r.Tree}, func(tree string) bool { return tree == "" })
	return notes, errors.Join(r.files(engine.Space{}).Keep(ctx, trees...), r.copyScratch(source.Run))
}

func (r *Run) scratch() string { return filepath.Join(r.Dir(), "scratch") }

// copyScratch brings along the files that reused stages may have left for later ones.
func (r *Run) copyScratch(source *Run) error {
	if _, err := os.Stat(source.scratch()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := errors.Join(os.Mkdir(r.scratch(), 0o700), os.CopyFS(r.scratch(), os.DirFS(source.scratch()))); err != nil {
		return fmt.Errorf("cannot copy the scratch folder of run %s: %w", source.ID, err)
	}
	return nil
}
