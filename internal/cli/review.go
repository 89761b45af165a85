package cli

import (
	"errors"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// planParamsFor says what each workflow is compiled against by a command that
// runs nothing. A workflow that needs a crew, when none is active, gets one that runs it.
// A nil workflow stands for a definition of another kind.
func (a *app) planParamsFor(catalog *definitions.Catalog) (func(*definitions.Workflow) plan.Params, error) {
	params, err := a.host.PlanParams(catalog)
	params.Cache, params.CheckProvider = new(plan.Cache), a.host.CheckProviderName
	crews := crewsByWorkflow(catalog)
	return func(w *definitions.Workflow) plan.Params {
		p := params
		if w != nil && p.Crew == nil && crews[w.Name] != nil && plan.Check(w, p).Err() != nil {
			p.Crew = crews[w.Name]
		}
		return p
	}, err
}

// crewsByWorkflow gives a crew that runs each workflow, whose members that workflow may name.
func crewsByWorkflow(catalog *definitions.Catalog) map[string]*definitions.Crew {
	crews := map[string]*definitions.Crew{}
	for _, l := range catalog.List(definitions.KindCrew) {
		if crew, ok := l.Definition.(*definitions.Crew); ok && l.Active {
			crews[crew.Workflow.Value] = crew
			for _, route := range crew.Workflows {
				crews[route.Workflow.Value] = crew
			}
		}
	}
	delete(crews, "") // of a crew with no default workflow
	return crews
}

// review compiles a workflow, named by its path, /command or name, as if the project were trusted.
func (a *app) review(catalog *definitions.Catalog, target string) (*plan.Plan, error) {
	params, err := a.planParamsFor(catalog)
	if err != nil {
		return nil, err
	}
	w, err := a.host.Workflow(catalog, target)
	if problems, broken := errors.AsType[definitions.Problems](err); broken && w != nil {
		p := params(w)
		p.Parsed = problems
		return nil, slices.Concat(problems, plan.Check(w, p)).Sorted()
	} else if err != nil {
		return nil, err
	}
	return plan.Compile(w, params(w))
}
