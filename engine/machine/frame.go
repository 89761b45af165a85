package machine

import (
	"fmt"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

func (m *Machine) open(f *Frame) {
	w := f.Workflow
	m.Frames[f.Path] = f
	f.Stages, f.Unsettled = make([]Stage, len(w.Stages)), len(w.Stages)
	for _, s := range w.Stages {
		f.Stages[s.Index].Waiting = len(s.After)
	}
	if w.Open != nil {
		m.ready = append(m.ready, f.node(w.Open))
	} else {
		m.begin(f)
	}
}

// begin readies the declared stages that wait for no other.
func (m *Machine) begin(f *Frame) {
	for _, s := range f.Workflow.Stages[:f.Workflow.Declared] {
		if len(s.After) == 0 {
			m.ready = append(m.ready, f.node(s))
		}
	}
}

// Opened reports whether the frame has a place to work: its caller's, or a worktree that is ready.
func (f *Frame) Opened() bool {
	open := f.Workflow.Open
	return open == nil || f.Stages[open.Index].Status == Succeeded
}

// concluding reports whether only the outputs and the closing stages are left.
func (f *Frame) concluding() bool { return !f.Concluded && f.Unsettled == len(f.Workflow.Closing()) }

// Status returns the outcome of a frame whose declared stages have settled.
func (f *Frame) Status() Status { return statusOf(f.Failure) }

func statusOf(f Failure) Status {
	if f.OK() {
		return Succeeded
	}
	return Failed
}

// stageSettled moves a frame on when nothing in it is left to settle.
func (m *Machine) stageSettled(f *Frame) {
	f.Unsettled--
	switch {
	case f.concluding():
		f.blame(f.Workflow.Stages[:len(f.Stages)-f.Unsettled])
		if len(f.Workflow.Outputs) == 0 {
			m.concluded(f, Event{})
		} else {
			m.commands = append(m.commands, Command{Conclude, Address{Path: f.Path}})
		}
	case f.Unsettled == 0:
		m.close(f)
	}
}

// blame takes the failure of the first of these stages that has one unhandled
// or open. An undelivered webhook says nothing of the work, and does not count.
func (f *Frame) blame(stages []*plan.Stage) {
	for _, s := range stages {
		n := f.node(s)
		for _, failure := range []Failure{n.Unhandled, n.Open} {
			if f.Failure.OK() && !failure.OK() && s.Steps[0].Kind != plan.Webhook {
				f.Failure, f.Culprit = Failure{Reason: failure.Reason, Message: failure.Message}, s.Name
			}
		}
	}
}

func (m *Machine) concluded(f *Frame, e Event) {
	f.Concluded, f.Outputs = true, e.Outputs
	if e.Error != "" && f.Failure.OK() {
		f.Failure = Failure{Reason: ReasonError, Message: e.Error}
	}
	if f.Unsettled == 0 {
		m.close(f)
		return
	}
	m.ready = append(m.ready, f.node(f.Workflow.Closing()[0]))
}

// close ends the run, or the step that called this frame.
func (m *Machine) close(f *Frame) {
	f.blame(f.Workflow.Closing())
	if f.Path == "" {
		m.Status = f.Status()
		return
	}
	delete(m.Frames, f.Path)
	result := &Result{Failure: f.Failure, Output: f.Outputs}
	if len(result.Output) == 0 {
		result.Output = []byte("{}")
	}
	if f.Culprit != "" {
		result.Message = fmt.Sprintf("%s: %s", f.Culprit, result.Message)
		if last := f.node(f.Workflow.Stage(f.Culprit)).Last; last != nil {
			result.Text = last.AsText()
		}
	}
	if !result.OK() && (len(result.Text) == 0 || string(result.Text) == `""`) {
		result.Text = value.Of(result.Message)
	}
	for i := range f.Stages {
		if last := f.Stages[i].Last; last != nil {
			result.Reverted = union(result.Reverted, last.Reverted)
		}
	}
	parent := m.Frames[f.Caller.Path]
	m.finish(parent.node(parent.Workflow.Stage(f.Caller.Stage)), f.Caller, result)
}

func (m *Machine) cancel() {
	root := m.Root()
	m.Status, m.Frames = Cancelled, map[string]*Frame{"": root}
	for i := range root.Stages {
		if s := &root.Stages[i]; s.Phase != Settled {
			s.Phase, s.Status, s.Failure, s.Visit = Settled, Cancelled, Failure{}, nil
		}
	}
}
