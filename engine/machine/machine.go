// Package machine decides what a run does next. It is pure: it does no I/O,
// reads no clock and evaluates no expression, so the same events always give
// the same state and the same commands.
package machine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fleet/fleet/engine/plan"
)

// A Machine folds the events of one run.
type Machine struct {
	State
	Plan *plan.Plan
	// Notify, if set, hears of each stage that settles or goes round a loop.
	Notify func(Change)

	commands []Command
	ready    []node // all that they wait for has settled
}

// A Change reports a stage that has settled or gone round a loop.
type Change struct {
	At      Address // Visit is 0 if it did not run
	Stage   *plan.Stage
	Status  Status
	Failure Failure
	Rule    *plan.Rule // the one taken, or nil
	Result  *Result    // nil if it did not run
}

// A node joins a stage's place in the plan to its state in a frame.
type node struct {
	*Stage
	frame *Frame
	plan  *plan.Stage
}

func (f *Frame) node(s *plan.Stage) node { return node{&f.Stages[s.Index], f, s} }

func (n node) address(visit int) Address {
	return Address{Path: n.frame.Path, Stage: n.plan.Name, Visit: visit}
}

// New returns a machine that waits for the Began event.
func New(p *plan.Plan) *Machine {
	return &Machine{Plan: p, State: State{Status: Running, Frames: map[string]*Frame{}}}
}

// Root returns the frame of the run's own workflow, or nil before it has begun.
func (m *Machine) Root() *Frame { return m.Frames[""] }

var errUnexpected = errors.New("the run is not waiting for it")

// Apply takes the next event and returns the commands that it allows. An event
// that answers no outstanding command is an error, and changes nothing.
func (m *Machine) Apply(e Event) ([]Command, error) {
	m.commands = nil
	if err := m.dispatch(e); err != nil {
		return nil, fmt.Errorf("event %s at %q: %w", e.Kind, e.Address, err)
	}
	m.Elapsed = max(m.Elapsed, e.Elapsed)
	for i := 0; i < len(m.ready); i++ {
		m.admit(m.ready[i])
	}
	m.ready = m.ready[:0]
	return m.commands, nil
}

func (m *Machine) dispatch(e Event) error {
	f := m.Frames[e.Path]
	switch {
	case m.Status != Running:
		return errUnexpected
	case e.Kind == Began && e.Address == Address{} && len(m.Frames) == 0:
		m.open(&Frame{Workflow: m.Plan.Root, Inputs: e.Inputs})
		return nil
	case f == nil:
		return errUnexpected
	case e.Kind.Intervenes():
		if step := m.Locate(e.Address).Step; step != nil && e.Kind == Steered && e.Result != nil {
			step.Steers = append(step.Steers, e.Result.Message)
		}
		return nil
	case e.Kind == Cancel:
		m.cancel()
		return nil
	case e.Kind == Concluded && e.Address == Address{Path: f.Path} && f.concluding():
		m.concluded(f, e)
		return nil
	}
	s := f.Workflow.Stage(e.Stage)
	if s == nil {
		return errUnexpected
	}
	n := f.node(s)
	if n.Phase == Working {
		return m.stepEvent(n, e)
	}
	switch awaited, _ := n.command(); {
	case awaited.At != e.Address || answers(awaited.Kind) != e.Kind:
		return errUnexpected
	case e.Error != "":
		m.failUnhandled(n, Fault(e.Error), nil)
	case n.Phase == Measuring:
		m.measured(n, e.Tree)
	case n.Phase == Entering:
		m.entered(n, e)
	case n.Phase == Matching:
		m.matched(n, e.Holds, e.MaxPasses)
	case n.Phase == Comparing:
		m.compared(n, e.Tree, cmp.Or(e.MaxIdle, idlePasses))
	}
	return nil
}

func answers(kind CommandKind) EventKind {
	switch kind {
	case Measure:
		return Measured
	case Enter:
		return Entered
	case Match:
		return Matched
	}
	return ""
}

// command returns what a stage waits for in a phase other than Working.
func (n node) command() (Command, bool) {
	switch n.Phase {
	case Measuring:
		return Command{Measure, n.address(n.Visits + 1)}, true
	case Entering:
		return Command{Enter, n.address(n.Visits + 1)}, true
	case Comparing:
		return Command{Measure, n.address(n.Visits)}, true
	case Matching:
		at := n.address(n.Visits)
		at.Step = n.Rule
		return Command{Match, at}, true
	}
	return Command{}, false
}

// await moves a stage to a phase that needs the driver.
func (m *Machine) await(n node, phase Phase) {
	n.Phase = phase
	command, _ := n.command()
	m.commands = append(m.commands, command)
}
