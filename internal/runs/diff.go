package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/history"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// A Diff is what a run, or a part of one, changed.
type Diff struct {
	Files []workspace.FileChange
	Patch string
	Notes []string // what a reader should know of it
}

// Diff returns the changes of a stage, or for "" of the run in its own workspace.
// Without binary, the patch only names binary files.
func (p *Past) Diff(ctx context.Context, stage string, binary bool) (d Diff, err error) {
	var steps []*history.Step
	if stage != "" {
		if steps, err = p.find(stage); err != nil {
			return d, err
		}
	}
	space, err := p.spaceOf(steps)
	if err != nil {
		return d, err
	}
	changes, notes, err := p.changes(ctx, space, steps)
	if d.Notes = notes; err != nil || len(changes.Spans) == 0 {
		return d, err
	}
	files := p.files(space)
	whole, mixed, err := files.Compose(ctx, changes)
	if err != nil {
		return d, err
	}
	if len(mixed) > 0 {
		d.Notes = append(d.Notes, "these changes build on edits made in between, which are therefore shown too: "+strings.Join(mixed, ", "))
	}
	if d.Files, err = files.Files(ctx, whole); err == nil {
		d.Patch, err = files.Patch(ctx, whole, binary)
	}
	return d, err
}

// spaceOf returns the one Space that some steps changed, or else the run's own.
func (p *Past) spaceOf(steps []*history.Step) (engine.Space, error) {
	switch firsts := p.changers(steps); len(firsts) {
	case 0:
		return p.Space(), nil
	case 1:
		return firsts[0].Space, nil
	default:
		return engine.Space{}, Usage(fmt.Errorf("that stage changed %d worktrees; name one of: %s", len(firsts), p.worktreeStages(firsts)))
	}
}

// changers returns, for each Space that some steps changed, the first of them to work there.
func (p *Past) changers(steps []*history.Step) (firsts []*history.Step) {
	seen := map[engine.Space]bool{}
	for _, s := range steps {
		if !seen[s.Space] && slices.ContainsFunc(p.history.Stretches(s.Space), func(st history.Stretch) bool { return slices.Contains(st.Steps, s) }) {
			seen[s.Space], firsts = true, append(firsts, s)
		}
	}
	return firsts
}

// worktreeStages names the calls that made the worktrees of some steps.
func (p *Past) worktreeStages(steps []*history.Step) string {
	var names []string
	for _, s := range steps {
		all := p.history.Steps()
		first := all[slices.IndexFunc(all, func(other *history.Step) bool { return other.Space == s.Space })]
		if names = append(names, first.At.Path); s.Space == p.Space() {
			names[len(names)-1] = s.Visit()
		}
	}
	return strings.Join(names, ", ")
}

// changes returns what some steps, or for nil the whole run, did to a Space.
func (p *Past) changes(ctx context.Context, space engine.Space, steps []*history.Step) (c workspace.Changes, notes []string, err error) {
	if why := p.unrecorded(); why != "" {
		return c, []string{fmt.Sprintf("run %s took no snapshots, as %s", p.ID, why)}, nil
	}
	if all := p.history.Steps(); p.Apart && len(all) > 0 { // between its snapshots, other runs merged too
		c.Spans, err = stages.New(p.stageParams(p.host.Config)).Landed(all[len(all)-1].At)
		return c, nil, err
	}
	chosen := map[*history.Step]bool{}
	var others, reused []*history.Step
	for _, s := range steps {
		if chosen[s] = true; p.Fork != nil && s.Reused() {
			reused = append(reused, s)
		}
	}
	if c.Except = p.Printed; steps == nil {
		c.Spans = p.inherited()
		if apart := slices.DeleteFunc(p.changers(p.history.Steps()), func(s *history.Step) bool { return s.Space == space }); len(apart) > 0 {
			notes = append(notes, "these worked in worktrees of their own, which are left out; `fleet diff "+p.ID+" STAGE` shows each: "+p.worktreeStages(apart))
		}
	}
	for _, stretch := range p.history.Stretches(space) {
		rest := slices.DeleteFunc(slices.Clone(stretch.Steps), func(s *history.Step) bool { return steps == nil || chosen[s] })
		if len(rest) == len(stretch.Steps) {
			continue
		}
		if stretch.To == "" {
			if stretch.To, err = p.files(space).Snapshot(ctx, "seen"); err != nil {
				return c, nil, err
			}
			notes = append(notes, history.Visits(stretch.Steps)+" has no snapshot at its end yet, so every change since it began counts as the run's")
		}
		c.Spans, others = append(c.Spans, stretch.Span), append(others, rest...)
	}
	if len(others) > 0 {
		notes = append(notes, "these worked between the same snapshots, so their changes may be here too: "+history.Visits(others))
	}
	if len(reused) > 0 {
		notes = append(notes, fmt.Sprintf("these were reused, so their changes are in run %s: %s", p.Fork.Run, history.Visits(reused)))
	}
	return c, notes, nil
}
