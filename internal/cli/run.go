package cli

import (
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// runCmd only describes the command for help: its params are not known until its workflow is.
type runCmd struct {
	Workflow string   `arg:"" help:"A workflow's name, or its file's path."`
	Params   []string `arg:"" optional:"" help:"Its params; fleet run NAME --help lists them."`
}

func (a *app) runWorkflow(target string, words []string) error {
	// Trust flags among the params decide which workflow this is. Until it is
	// found, any other flag there could be a param of the same name.
	late, _, _ := config.SplitFlags(words)
	late = slices.DeleteFunc(late, func(f config.Flag) bool { return !f.Setting.Selects })
	if err := a.open(slices.Concat(a.flags, late)); err != nil {
		return err
	}
	p, err := a.host.Compile(a.host.Catalog, target)
	if err != nil {
		return err
	}
	line, err := parseParams(p.Root.Def.Params, words)
	if err != nil {
		return usagef("%v; see fleet run %s --help", err, target)
	}
	if line.help {
		a.printWorkflowHelp(target, p.Root.Def)
		return errHelped
	}
	a.flags = append(a.flags, line.flags...)
	if len(line.flags) > len(late) {
		if a.host.Config, _, err = config.Load(a.flags, a.host.Getenv); err != nil {
			return runs.Usage(err)
		}
	}
	r, err := a.host.New(p, line.params, a.flags)
	if err != nil {
		return err
	}
	if len(p.Warnings) > 0 {
		a.notef("%v", p.Warnings)
	}
	return a.follow(r, func(w runs.Watcher) error {
		defer r.Close()
		w.Note("run " + r.ID + " of " + r.Workflow)
		return r.Drive(a.ctx, a.host.Config, w)
	})
}
