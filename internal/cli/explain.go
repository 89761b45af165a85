package cli

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/explain"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/runs"
)

// explainCmd only describes the command for help, as runCmd does.
type explainCmd struct {
	Name   string   `arg:"" name:"definition" help:"A name, KIND:NAME, a /command or a file's path."`
	Params []string `arg:"" optional:"" help:"A workflow's params, for its worst case."`
}

func (a *app) explain(target string, words []string) error {
	if err := a.openFor(strings.TrimPrefix(target, "workflow:"), words); err != nil {
		return err
	}
	def, others, err := a.definition(target)
	if err != nil {
		return err
	}
	w, isWorkflow := def.(*definitions.Workflow)
	if !isWorkflow {
		w = &definitions.Workflow{}
	}
	line, err := parseParams(w.Params, words)
	if err != nil {
		return runs.Usage(err)
	} else if line.help {
		return a.parse([]string{"explain", "--help"})
	}
	a.flags = append(a.flags, line.flags...)
	if a.host.Config, _, err = config.Load(a.flags, a.host.Getenv); err != nil {
		return runs.Usage(err)
	}
	if err := a.heedSettings(); err != nil {
		return err
	}
	actual, err := a.planParamsFor(a.host.Catalog)
	if err != nil {
		return err
	}
	review, err := a.planParamsFor(a.host.CatalogForReview())
	if err != nil {
		return err
	}
	q := explain.Request{Definition: def, Catalog: a.host.Catalog, Plan: actual(w), Review: review(w), Params: line.params}
	a.addSettings(&q)
	if q.Plan.Crew == nil { // only a crew that is not yet trusted may have its agents
		q.Plan.Crew = q.Review.Crew
	}
	x, err := explain.Explain(q)
	if err != nil {
		return err
	}
	for _, other := range others {
		a.notef("there is also a %s of this name: fleet explain %[1]s:%s", other, x.Name)
	}
	if a.wantsJSON() {
		return a.printJSON(x)
	}
	a.printf("%s", x)
	return nil
}

func (a *app) addSettings(q *explain.Request) {
	c := a.host.Config
	var flags []string
	for _, f := range a.flags {
		flags = append(flags, f.String())
	}
	q.DefaultTimeout, q.MCPBypass = c.Watchdog.DefaultTimeout, c.MCPBypass()
	q.Budget = func(own plan.Budget) plan.Budget { return runs.Budget(own, c, flags) }
	q.System = func(step *plan.Step, in plan.Inputs) (string, error) { return runs.SystemPrompt(c, step, in) }
	q.Admit = a.host.CheckAgents
	for _, s := range a.servers().Servers {
		if s.State == mcp.Ready {
			q.Servers = append(q.Servers, s.Name)
		}
	}
}

// definition finds what a word names, even if it is not trusted. Others are the further kinds that have the name.
func (a *app) definition(target string) (_ definitions.Definition, others []definitions.Kind, err error) {
	catalog, kinds := a.host.Catalog, definitions.Kinds
	switch word, name, hasKind := strings.Cut(target, ":"); {
	case runs.IsPath(target):
		def, err := catalog.Load(target)
		return def, nil, runs.Usage(err)
	case strings.HasPrefix(target, "/"):
		w, err := a.host.Workflow(catalog, target)
		return w, nil, err
	case hasKind:
		kind, err := parseKind(word)
		if err != nil {
			return nil, nil, err
		}
		kinds, target = []definitions.Kind{kind}, name
	}
	var found *definitions.Listing
	missing := &definitions.NotFoundError{Kind: "definition", Name: target}
	for _, kind := range kinds {
		for _, l := range catalog.List(kind) {
			switch missing.Known = append(missing.Known, l.File.Name); {
			case l.File.Name != target:
			case found == nil || found.File.Kind == kind && !found.Active:
				found = &l
			case found.File.Kind != kind && !slices.Contains(others, kind):
				others = append(others, kind)
			}
		}
	}
	if found == nil {
		return nil, nil, missing
	}
	return found.Definition, others, found.Problems.Err()
}
