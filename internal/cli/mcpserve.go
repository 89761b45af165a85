package cli

import (
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/mcpserve"
	"github.com/fleet/fleet/internal/runs"
)

type mcpServeCmd struct{}

func (mcpServeCmd) Run(a *app) error {
	server := &mcpserve.Server{Host: a.host}
	for _, f := range a.flagsForRuns() {
		server.Flags = append(server.Flags, f.String())
	}
	return server.Serve(a.ctx, a.stdin, a.stdout)
}

// mcpStartCmd is how the server starts a run. On run's command line, a param's name would become
// a flag of fleet's if the agent took that param out of the file at the right moment; here it cannot.
type mcpStartCmd struct {
	Words []string `arg:"" sep:"none" help:"A workflow's name, then each param's name and value."`
}

func (c *mcpStartCmd) Run(a *app) error {
	name, pairs := c.Words[0], c.Words[1:]
	if err := mcpserve.CheckName(name); err != nil {
		return runs.Usage(err)
	} else if len(pairs)%2 != 0 {
		return usagef("each param needs a name and a value")
	}
	return a.startWorkflow(name, nil, func(p *plan.Plan, _ map[string]any) (*runs.Run, error) {
		if def := p.Root.Def; def.File.Tier == definitions.Bundled && def.Commands == nil {
			return nil, usagef("%s is a part of other workflows, which decide what it may do; run one that has a command", name)
		}
		declared, given := p.Root.Def.Params, map[*definitions.Param][]string{}
		for pair := range slices.Chunk(pairs, 2) {
			i := slices.IndexFunc(declared, func(p *definitions.Param) bool { return p.Key() == plan.Key(pair[0]) })
			if i < 0 {
				return nil, usagef("%s has no param %q; explain lists those it has", name, pair[0])
			} else if err := declared[i].CheckForAgent(); err != nil {
				return nil, runs.Usage(err)
			}
			given[declared[i]] = pair[1:]
		}
		params, err := convert(declared, given, nil)
		if err != nil {
			return nil, runs.Usage(err)
		}
		return a.host.New(p, params, a.flags)
	})
}
