package replay

import (
	"maps"
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// stateOf reads a stage's state from the machine, just after an event.
func (f *fold) stateOf(s *stage, e *machine.Event) StageState {
	state, now := &s.frame.Stages[s.plan.Index], s.shown
	now.Visits, now.Taken, now.Reason = state.Visits, s.taken, ""
	switch {
	case state.Phase == machine.Settled:
		now.Status, now.Reason = state.Status, state.Failure.Reason
	case f.machine.Status == machine.Cancelled:
		now.Status = machine.Cancelled
	case state.Phase == machine.Idle:
		now.Status = machine.Pending
	case s.held > 0:
		now.Status = machine.Waiting
	default:
		now.Status = machine.Running
	}
	if e.Kind == machine.Entered && s == f.stageAt(e.Address) {
		now.Items = len(e.Items)
	}
	return now
}

func (s StageState) equal(other StageState) bool {
	return s.Status == other.Status && s.Reason == other.Reason && s.Visits == other.Visits && s.Items == other.Items && slices.Equal(s.Taken, other.Taken)
}

// stepsChanged returns the event's own step, and the calls that the event has ended.
func (f *fold) stepsChanged(e *machine.Event) (changed []StepState) {
	path := e.Path
	switch e.Kind {
	case machine.Cancel:
		for _, at := range slices.Sorted(maps.Keys(f.steps)) {
			if s := f.steps[at]; s.Status != machine.Succeeded && s.Status != machine.Failed {
				changed = append(changed, f.set(s, machine.Cancelled, ""))
			}
		}
		return changed
	case machine.Started, machine.Finished, machine.Held, machine.Released, machine.Interrupted, machine.Steered, machine.Halted:
		s := f.stepAt(e.Address)
		if changed = append(changed, f.advance(s, e)); e.Kind == machine.Started && s.plan.Callee != nil {
			path = s.At
		}
	}
	for ; path != "" && f.machine.Frames[path] == nil; path = f.steps[path].Path {
		changed = append(changed, f.end(f.steps[path], f.frames[path].Failure))
	}
	return changed
}

func (f *fold) stepAt(at machine.Address) *step {
	name := at.String()
	if f.steps[name] == nil {
		in := f.stageAt(at)
		p := in.plan.Steps[at.Step]
		state := StepState{At: name, Address: at, Kind: p.Kind, Name: p.Name, Calls: max(0, slices.Index(f.workflows, p.Callee))}
		f.steps[name] = &step{StepState: state, plan: p, stage: in}
	}
	return f.steps[name]
}

func (f *fold) advance(s *step, e *machine.Event) StepState {
	if s.events = append(s.events, e); e.Result != nil {
		s.Usage.Add(e.Result.Usage)
	}
	switch now := f.machine.Locate(e.Address).Step; {
	case e.Kind.Intervenes():
		return s.StepState
	case e.Kind == machine.Finished:
		return f.end(s, e.Result.Failure)
	case e.Kind == machine.Started:
		return f.set(s, machine.Running, "")
	case now.Phase == machine.StepHeld:
		return f.set(s, machine.Waiting, string(now.Hold))
	case e.Kind == machine.Interrupted:
		return f.set(s, machine.Stopped, "")
	}
	return f.set(s, machine.Pending, "")
}

func (f *fold) end(s *step, failure machine.Failure) StepState {
	if failure.OK() {
		return f.set(s, machine.Succeeded, "")
	}
	return f.set(s, machine.Failed, string(failure.Reason))
}

// set also tells the step's stage, and the stages that call it, whether they wait.
func (f *fold) set(s *step, status machine.Status, reason string) StepState {
	held := 0
	if s.Status == machine.Waiting {
		held--
	}
	if s.Status, s.Reason = status, reason; status == machine.Waiting {
		held++
	}
	for within := s; within != nil; within = f.steps[within.Path] {
		within.stage.held += held
		f.touched = append(f.touched, within.stage)
	}
	return s.StepState
}
