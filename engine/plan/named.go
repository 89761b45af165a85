package plan

import (
	"slices"

	"github.com/fleet/fleet/definitions"
)

// NamedGates is the name of the step that fails when data names a gate that the plan lacks.
const NamedGates = "named"

const notLoaded = `echo "this run did not load all of the gates $NAMED: they must come from a task, or from a param of the type gates"; exit 1`

var asGateNames = texts("a list of gates' names", func(string) error { return nil })

// namedGates compiles gates that data names. The plan cannot change as it runs,
// so it has a step for each of Params.Gates, and those not named are left out.
func (c *compiler) namedGates(use definitions.GateUse, in scope) []*Step {
	c.plan.NamesGates = true
	names, loaded := c.value(use.Named, in, asGateNames), c.Gates
	steps := []*Step{{
		Kind: RunGate, Name: NamedGates, Script: notLoaded, Inputs: object(Field{inEnv, object(Field{"NAMED", names})}), names: names,
		picks: func(name string) bool { return !slices.Contains(loaded, name) },
	}}
	for _, gate := range loaded {
		step := c.gate(definitions.GateUse{Pos: use.Pos, Name: definitions.Text{Value: gate, Pos: use.Pos}}, in)
		step.names, step.picks = names, func(name string) bool { return name == gate }
		steps = append(steps, step)
	}
	return steps
}

// Omitted reports whether the step is a gate that data could have named, and did not.
func (s *Step) Omitted(scope Scope) (bool, error) {
	if s.names == nil {
		return false, nil
	}
	names, err := s.names.Eval(scope)
	return !slices.ContainsFunc(textsOf(names), s.picks), err
}

// Gates returns the gates that data may name.
func (p *Plan) Gates() []string { return p.params.Gates }

// Loading compiles the plan again, so that data may name these gates too.
func (p *Plan) Loading(gates []string) (*Plan, error) {
	params := p.params
	params.Gates = slices.Clone(params.Gates)
	for _, gate := range gates {
		if !slices.Contains(params.Gates, gate) {
			params.Gates = append(params.Gates, gate)
		}
	}
	return Compile(p.Root.Def, params)
}
