package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/rehearse"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

type writtenJSON struct {
	Run      string `json:"run"`
	Workflow string `json:"workflow"`
	OK       bool   `json:"ok"`
	Path     string `json:"path"` // "" if no file was written
	Test     string `json:"test"`
}

func (c *testCmd) fromRun(a *app) error {
	r, recording, err := a.recording(c.FromRun)
	if err != nil {
		return err
	}
	catalog := a.host.CatalogForReview()
	now, unsaved := a.planNow(catalog, r)
	written, err := rehearse.FromRun(a.ctx, "run "+r.ID, recording, now)
	if err != nil {
		return err
	}
	result := writtenJSON{Run: r.ID, Workflow: r.Workflow, OK: len(written.Failures) == 0, Test: written.File()}
	if result.OK && unsaved == nil && !c.Print {
		result.Path, unsaved = written.Save(catalog, now.Root.Def.File)
	}
	switch {
	case !result.OK:
		a.notef("the case was not saved, since it does not pass; the workflow may have changed since the run\n%v", written.Failures)
	case c.Print:
	case unsaved != nil:
		result.Path = ""
		a.notef("the case was not saved: %v", unsaved)
	default:
		a.notef("added the case \"run %s\" to %s; read it before you commit it", r.ID, result.Path)
	}
	if a.wantsJSON() {
		err = a.printJSON(result)
	} else if result.Path == "" {
		a.printf("%s", result.Test)
	}
	if err == nil && !result.OK {
		return exitFailed
	}
	return err
}

func (a *app) recording(id string) (*runs.Run, rehearse.Recording, error) {
	var recording rehearse.Recording
	r, err := a.host.Open(id)
	if err == nil {
		err = r.CatchUp(func(e machine.Event) { recording.Events = append(recording.Events, e) })
	}
	if err != nil {
		return nil, recording, err
	}
	if !slices.Contains([]machine.Status{machine.Succeeded, machine.Failed, machine.Waiting}, r.Status) {
		return nil, recording, usagef("run %s is %s; a case needs one that succeeded, failed or is waiting", r.ID, r.Status)
	}
	facts := stages.New(stages.Params{
		Run: r.ID, Dir: r.Workspace, StateDir: r.Dir(), Workspace: workspace.New(r.Workspace, r.Dir(), r.ID), Branch: r.Branch, Base: r.Base, Tree: r.Tree,
	})
	recording.Plan, recording.Blobs, recording.Redactor = r.Machine.Plan, r.Run, r.Redactor()
	recording.Fact = func(name string) (string, error) { return facts.Fact(a.ctx, r.Space(), name) }
	return r, recording, nil
}

// planNow compiles a run's workflow as it is today. If it cannot, it gives the run's own plan, and why.
func (a *app) planNow(catalog *definitions.Catalog, r *runs.Run) (*plan.Plan, error) {
	then := r.Machine.Plan.Root.Def.File
	targets := []string{then.Name}
	switch {
	case then.Tier == definitions.Direct && filepath.IsAbs(then.Path):
		targets = []string{then.Path}
	case then.Tier == definitions.Direct: // it is relative to wherever the run was started
		targets = []string{"." + string(filepath.Separator) + then.Path, filepath.Join(r.Workspace, then.Path)}
	}
	for _, target := range targets {
		p, err := a.review(catalog, target)
		if err != nil {
			continue
		}
		if now := p.Root.Def.File; now.Name == then.Name && now.Tier == then.Tier && (then.Tier == definitions.User || then.Tier == definitions.Bundled || r.Workspace == a.host.Workspace()) {
			return p, nil
		}
	}
	return r.Machine.Plan, fmt.Errorf("%s cannot be loaded from here", then.Path)
}
