package cli

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// forkCmd only describes the command for help: its params are not known until its run is.
type forkCmd struct {
	runArg `embed:""`
	At     string   `required:"" placeholder:"STAGE[@VISIT]" help:"The first stage to do again; every result before it is reused."`
	Params []string `arg:"" optional:"" help:"Params to change; the others stay as the run had them."`
}

func (a *app) fork(args []string) error {
	at, args := cutAt(args)
	args, err := a.takeLeadingFlags(args)
	if err != nil {
		return err
	} else if at == "" || len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return usagef("name a run and a stage: fleet fork RUN --at STAGE[@VISIT]")
	}
	if err := a.openWith(a.flags); err != nil {
		return err
	}
	first := a.host // the run's own flags may call for another
	defer first.Close()
	source, err := first.LoadPast(args[0])
	if err != nil {
		return err
	}
	given, _, _ := config.SplitFlags(args) // reading the params reports the error
	target, kept, err := source.Again(slices.Concat(a.flags, given))
	if err != nil {
		return err
	}
	a.flags = slices.Concat(kept, a.flags)
	return a.startWorkflow(target, args[1:], func(p *plan.Plan, params map[string]any) (*runs.Run, error) {
		r, notes, err := a.host.NewFork(a.ctx, source, at, p, params, a.flags)
		for _, note := range notes {
			a.notef("%s", note)
		}
		return r, err
	})
}

// cutAt takes out the first --at. Any other is a param.
func cutAt(args []string) (at string, rest []string) {
	for i, word := range args {
		if at, joined := strings.CutPrefix(word, "--at="); joined {
			return at, slices.Concat(args[:i], args[i+1:])
		} else if word == "--at" && i+1 < len(args) {
			return args[i+1], slices.Concat(args[:i], args[i+2:])
		}
	}
	return "", args
}
