// Package replay turns a run's journal into what the dashboard shows: for each
// event, what the machine made of it. A viewer only lays those changes over one another.
package replay

import (
	"maps"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// A Moment is one event of a run, with all that it changed.
type Moment struct {
	Seq  int               `json:"seq" jsonschema:"its place in the journal, from 1"`
	Time int64             `json:"time" jsonschema:"Unix milliseconds"`
	Kind machine.EventKind `json:"kind"`
	At   string            `json:"at,omitempty" jsonschema:"the address of its stage or step"`

	Elapsed int64 `json:"elapsed" jsonschema:"milliseconds for which the run has been at work"`

	Status machine.Status `json:"status,omitempty" jsonschema:"how the run ended, if this ended it"`
	Usage  machine.Usage  `json:"usage,omitzero" jsonschema:"the run's spend so far, if this added to it"`
	Stages []StageState   `json:"stages,omitempty"`
	Steps  []StepState    `json:"steps,omitempty"`
}

// A StageState is how a stage stands. One that no Moment has named is pending.
type StageState struct {
	Path   string         `json:"path,omitempty" jsonschema:"the address of the step that called its workflow"`
	Stage  string         `json:"stage"`
	Status machine.Status `json:"status"`
	Reason machine.Reason `json:"reason,omitempty"`
	Visits int            `json:"visits,omitempty"`
	Items  int            `json:"items,omitempty" jsonschema:"how many its latest forEach had"`
	Taken  []int          `json:"taken,omitempty" jsonschema:"how often each of its routes has been taken"`
}

// A StepState is how a step stands.
type StepState struct {
	At string `json:"at"`
	machine.Address
	Kind   plan.StepKind  `json:"kind"`
	Name   string         `json:"name,omitempty"`
	Status machine.Status `json:"status"`
	Reason string         `json:"reason,omitempty" jsonschema:"why it failed, or what it waits for"`
	Usage  machine.Usage  `json:"usage,omitzero"`
	Calls  int            `json:"calls,omitempty" jsonschema:"the index of the graph of the workflow that it calls"`
}

// A fold feeds events to a machine and notes what changes, at a cost that follows the changes.
type fold struct {
	machine   *machine.Machine
	workflows []*plan.Workflow // the root, then all that it may call
	moments   []Moment
	steps     map[string]*step
	frames    map[string]*frame // also those that have closed

	touched []*stage // by the event in hand
}

type frame struct {
	*machine.Frame
	stages []stage
}

type stage struct {
	frame *frame
	plan  *plan.Stage
	shown StageState
	held  int // steps in it, or in the workflows that it calls
	taken []int
}

type step struct {
	StepState
	plan   *plan.Step
	stage  *stage
	events []*machine.Event
}

func newFold(m *machine.Machine) *fold {
	f := &fold{machine: m, workflows: []*plan.Workflow{m.Plan.Root}, steps: map[string]*step{}, frames: map[string]*frame{}}
	for i := 0; i < len(f.workflows); i++ {
		for _, s := range f.workflows[i].Stages {
			if callee := s.Steps[0].Callee; callee != nil && !slices.Contains(f.workflows, callee) {
				f.workflows = append(f.workflows, callee)
			}
		}
	}
	m.Notify = f.settled
	return f
}

// stageAt returns nil for an address that names no stage.
func (f *fold) stageAt(at machine.Address) *stage {
	fr := f.frames[at.Path]
	if open := f.machine.Frames[at.Path]; fr == nil && open != nil {
		fr = &frame{open, make([]stage, len(open.Stages))}
		for i, s := range open.Workflow.Stages {
			fr.stages[i] = stage{frame: fr, plan: s, shown: StageState{Path: at.Path, Stage: s.Name, Status: machine.Pending}}
		}
		f.frames[at.Path] = fr
	}
	if fr == nil || fr.Workflow.Stage(at.Stage) == nil {
		return nil
	}
	return &fr.stages[fr.Workflow.Stage(at.Stage).Index]
}

func (f *fold) touch(at machine.Address) {
	if s := f.stageAt(at); s != nil {
		f.touched = append(f.touched, s)
	}
}

func (f *fold) settled(c machine.Change) {
	if f.touch(c.At); c.Rule == nil {
		return
	}
	s := f.stageAt(c.At)
	taken := make([]int, len(c.Stage.OnSuccess)+len(c.Stage.OnFailure)) // earlier moments keep theirs
	copy(taken, s.taken)
	taken[c.Rule.Index]++
	if s.taken = taken; c.Rule.Route == plan.Loop {
		for _, member := range c.Rule.Body() {
			f.touched = append(f.touched, &s.frame.stages[member.Index])
		}
	}
}

// apply gives the machine the next event, and adds its Moment.
func (f *fold) apply(e *machine.Event) error {
	f.touched = f.touched[:0]
	f.touch(e.Address)
	spent := f.machine.Usage
	commands, err := f.machine.Apply(*e)
	if err != nil {
		return err
	}
	m := Moment{Seq: len(f.moments) + 1, Time: e.Time, Kind: e.Kind, At: e.String(), Elapsed: f.machine.Elapsed}
	if f.machine.Usage != spent {
		m.Usage = f.machine.Usage
	}
	if f.machine.Status != machine.Running {
		m.Status = f.machine.Status
	}
	for _, c := range commands {
		f.touch(c.At)
	}
	if m.Steps = f.stepsChanged(e); e.Kind == machine.Cancel {
		f.touchAll()
	}
	for _, s := range f.touched {
		if now := f.stateOf(s, e); !now.equal(s.shown) {
			s.shown, m.Stages = now, append(m.Stages, now)
		}
	}
	if len(f.moments) == cap(f.moments) { // append alone would copy a long run five times over
		f.moments = slices.Grow(f.moments, len(f.moments))
	}
	f.moments = append(f.moments, m)
	return nil
}

func (f *fold) touchAll() {
	f.touch(machine.Address{}) // the root, even if nothing in it has begun
	for _, path := range slices.Sorted(maps.Keys(f.frames)) {
		for i := range f.frames[path].stages {
			f.touched = append(f.touched, &f.frames[path].stages[i])
		}
	}
}
