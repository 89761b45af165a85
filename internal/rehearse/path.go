package rehearse

import (
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/progress"
)

// A standing is how a stage stands when its run has stopped.
type standing struct {
	visits  int // over all calls of its workflow
	status  machine.Status
	failure machine.Failure
	output  value.Value // of its last visit that ran
}

// standings gives every stage that a run has met, by its trail.
func standings(m *machine.Machine, path []machine.Change) map[string]standing {
	all := map[string]standing{}
	for _, c := range path {
		trail := trailOf(c.At.String())
		s := all[trail]
		if s.status, s.failure = c.Status, c.Failure; c.Result != nil {
			s.visits, s.output = s.visits+1, c.Result.Output
		}
		all[trail] = s
	}
	for _, f := range m.Frames {
		for _, stage := range f.Workflow.Stages {
			trail := trailOf(machine.Address{Path: f.Path, Stage: stage.Name}.String())
			switch s, phase := all[trail], f.Stages[stage.Index].Phase; {
			case phase == machine.Working:
				all[trail] = standing{visits: s.visits + 1, status: machine.Waiting, output: s.output}
			case phase != machine.Settled && s.status != machine.Waiting:
				all[trail] = standing{visits: s.visits, status: machine.Pending, output: s.output}
			}
		}
	}
	return all
}

// Steps writes the path for people: each stage, with how it ended unless it succeeded.
func (r *Result) Steps() []string {
	steps := make([]string, len(r.Path))
	for i, c := range r.Path {
		if steps[i] = c.At.String(); c.Status != machine.Succeeded {
			steps[i] += " " + progress.Outcome(c.Status, c.Failure.Reason)
		}
	}
	return steps
}
