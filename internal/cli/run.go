package cli

import (
	"reflect"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// runCmd only describes the command for help: its params are not known until its workflow is.
type runCmd struct {
	Workflow string   `arg:"" help:"A workflow's name, or its file's path."`
	Params   []string `arg:"" optional:"" help:"Its params; fleet run NAME --help lists them."`
}

func (a *app) runWorkflow(target string, words []string) error {
	a.startsRun = true
	defer func() { a.startsRun = false }()
	return a.startWorkflow(target, words, func(p *plan.Plan, params map[string]any) (*runs.Run, error) { return a.host.New(p, params, a.flags) })
}

// startWorkflow compiles a workflow, reads its params, and drives the run that prepare makes of them.
func (a *app) startWorkflow(target string, words []string, prepare func(*plan.Plan, map[string]any) (*runs.Run, error)) error {
	if err := a.openFor(target, words); err != nil {
		return err
	}
	defer a.noteSkipped()
	p, err := a.host.Compile(a.host.Catalog, target)
	if err != nil {
		return err
	}
	line, err := parseParams(p.Root.Def.Params, words)
	if err != nil {
		return usagef("%v\nsee fleet run %s --help", err, target)
	}
	if line.help {
		a.printWorkflowHelp(target, p.Root.Def)
		return errHelped
	}
	a.flags = append(a.flags, line.flags...)
	policy := a.host.Policy()
	if a.host.Config, _, err = config.Load(a.flags, a.host.Getenv); err != nil {
		return runs.Usage(err)
	}
	if err := a.heedSettings(); err != nil {
		return err
	}
	for _, note := range a.host.Config.Idle(a.host.Env) {
		a.notef("fleet: warning: %s", note)
	}
	if !reflect.DeepEqual(policy, a.host.Policy()) { // flags among the params have changed it
		if p, err = a.host.Compile(a.host.Catalog, target); err != nil {
			return err
		}
	}
	if a.detaches() {
		return a.detach()
	}
	r, err := prepare(p, line.params)
	if err != nil {
		return err
	}
	if len(p.Warnings) > 0 {
		a.notef("%v", p.Warnings)
	}
	a.noteSkipped()
	return a.follow(r, func(w runs.Watcher) error {
		defer r.Close()
		w.Note("run " + r.ID + " of " + r.Workflow)
		return r.Drive(a.ctx, a.host.Config, w)
	})
}

// openFor opens the host with the flags among a workflow's params that decide
// which workflow it is. One that has the name of a param is that param.
func (a *app) openFor(target string, words []string) error {
	if err := a.openWith(a.flags); err != nil {
		return err
	}
	isParam := func(name string) bool {
		w, _ := a.host.Workflow(a.host.Catalog, target) // it may take the flags to find one
		return w != nil && slices.ContainsFunc(w.Params, func(p *definitions.Param) bool { return p.Key() == plan.Key(name) })
	}
	flags := slices.Clone(a.flags)
	for ; len(words) > 0 && words[0] != "--"; words = words[1:] {
		if f, _, _ := config.CutFlag(words); f != nil && f.Setting.Selects && !isParam(f.Setting.Flag) {
			flags = append(flags, *f)
		}
	}
	if len(flags) > len(a.flags) {
		if err := a.openWith(flags); err != nil {
			return err
		}
	}
	return a.joinTeam()
}
