package engine

import (
	"errors"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// A Space is a worktree that steps work in. The zero Space is the run's own workspace.
type Space struct {
	Dir    string // the workspace's place in it
	Branch string
	Base   string // the commit that it began from
	Tree   string // a snapshot of Dir as it began
}

// Output returns the Space as the output of the step that opens it.
func (s Space) Output() any {
	return object{"dir": s.Dir, "branch": s.Branch, "base": s.Base, "tree": s.Tree}
}

// SpaceOf returns the Space that a frame's stages work in: its own, or else its caller's.
func SpaceOf(m *machine.Machine, f *machine.Frame, blobs value.Blobs) (Space, error) {
	e := evaluator{m: m, values: value.Decoder{Blobs: blobs}}
	return e.space(machine.Place{Frame: f})
}

// space returns where the work of a place is done. A worktree is opened from its caller's Space.
func (e *evaluator) space(place machine.Place) (Space, error) {
	f := place.Frame
	for f.Workflow.Open == nil || f == place.Frame && place.Plan == f.Workflow.Open {
		if f.Path == "" {
			return Space{}, nil
		}
		f = e.m.Frames[f.Caller.Path]
	}
	if !f.Opened() {
		return Space{}, errNoSpace
	}
	data, err := e.values.Decode(f.Stages[f.Workflow.Open.Index].Last.Output)
	fields, _ := data.(object)
	text := func(key string) string { return value.Text(fields[key]) }
	return Space{Dir: text("dir"), Branch: text("branch"), Base: text("base"), Tree: text("tree")}, err
}

var errNoSpace = errors.New("the workflow has no worktree, as " + plan.OpenName + " did not succeed")

func (e *evaluator) runFact(place machine.Place, name string) (string, error) {
	space, err := e.space(place)
	if err != nil && name != "id" && name != "scratch" {
		return "", err
	}
	return e.fact(space, name)
}
