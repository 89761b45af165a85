package machine

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/fleet/fleet/engine/plan"
)

// Restore returns the machine that had this state, under the same plan.
func Restore(p *plan.Plan, state State) (*Machine, error) {
	m := &Machine{Plan: p, State: state}
	for f := range m.frames() { // a caller's path sorts before its callee's
		f.Workflow = p.Root
		if f.Path != "" {
			caller := m.Locate(f.Caller)
			if caller.Step == nil {
				return nil, fmt.Errorf("nothing in the plan calls %q", f.Path)
			}
			f.Workflow = caller.Plan.Steps[f.Caller.Step].Callee
		}
		if f.Workflow == nil || len(f.Stages) != len(f.Workflow.Stages) {
			return nil, fmt.Errorf("the state of %q does not fit the plan", f.Path)
		}
	}
	return m, nil
}

func (m *Machine) frames() iter.Seq[*Frame] {
	return func(yield func(*Frame) bool) {
		for _, path := range slices.Sorted(maps.Keys(m.Frames)) {
			if !yield(m.Frames[path]) {
				return
			}
		}
	}
}

// A Place is what an address leads to. Fields are nil from where it leads nowhere.
type Place struct {
	At    Address
	Frame *Frame
	Plan  *plan.Stage
	Stage *Stage
	Unit  *Unit
	Step  *Step
}

// Locate follows an address into the state.
func (m *Machine) Locate(at Address) Place {
	p := Place{At: at, Frame: m.Frames[at.Path]}
	if p.Frame == nil {
		return p
	}
	if p.Plan = p.Frame.Workflow.Stage(at.Stage); p.Plan == nil {
		return p
	}
	n := p.Frame.node(p.Plan)
	if p.Stage, p.Unit = n.Stage, n.unit(at); p.Unit != nil {
		p.Step = &p.Unit.Steps[at.Step]
	}
	return p
}

// Planned returns the plan of the step at a place that has one.
func (p Place) Planned() *plan.Step { return p.Plan.Steps[p.At.Step] }

// Steps returns the steps that are in a phase, in the order of the plan.
// Calls are not among those started: their frames stand for them.
func (m *Machine) Steps(phase StepPhase) (places []Place) {
	for f := range m.frames() {
		for _, s := range f.Workflow.Stages {
			n := f.node(s)
			if n.Visit == nil {
				continue
			}
			for index, u := range n.Visit.Units {
				at := n.unitAddress(index)
				for at.Step = range u.Steps {
					if step := &u.Steps[at.Step]; step.Phase == phase && (phase != StepStarted || s.Steps[at.Step].Kind != plan.Call) {
						places = append(places, Place{at, f, s, n.Stage, u, step})
					}
				}
			}
		}
	}
	return places
}

// Outstanding returns the commands that no event has answered yet.
func (m *Machine) Outstanding() (commands []Command) {
	if m.Status != Running {
		return nil
	}
	for f := range m.frames() {
		if f.concluding() {
			commands = append(commands, Command{Conclude, Address{Path: f.Path}})
		}
		for _, s := range f.Workflow.Stages {
			if command, ok := f.node(s).command(); ok {
				commands = append(commands, command)
			}
		}
	}
	for _, p := range m.Steps(StepQueued) {
		commands = append(commands, Command{Start, p.At})
	}
	return commands
}
