package history

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/workspace"
)

// A History is what a run's events say of its steps and its files. Times in it count events, from 1.
type History struct {
	machine *machine.Machine
	blobs   value.Blobs

	now      int
	steps    []*Step // in the order that they began
	byName   map[string]*Step
	tracks   map[engine.Space]*track
	measures map[string]measure
}

// A Step is one step of a run, over all the times that it was started.
type Step struct {
	At    machine.Address
	Space engine.Space

	stage        *plan.Stage
	plan         *plan.Step
	caller       *Step
	item         value.Value
	once, apart  bool
	began, ended int
	result       *machine.Result // nil until it has finished
	tree         string          // the latest snapshot as it began
	started      bool            // here, and not in a run that this one was forked from
}

// A Stretch is the time between two snapshots of a Space, in which steps could write to it.
// To is "" if it has not ended.
type Stretch struct {
	workspace.Span
	Steps []*Step
	ended int
}

// A Moment is a Space at one time.
type Moment struct {
	Tree, Commit string
	time         int
}

type measure struct {
	tree string
	time int
}

// A track is the history of one Space.
type track struct {
	moments   []Moment
	stretches []Stretch // those that ended, and changed something
	since     []*Step   // the writers since the last moment
	active    []*Step
}

// New returns the History of a machine that has had no events yet.
func New(m *machine.Machine, blobs value.Blobs) *History {
	return &History{machine: m, blobs: blobs, byName: map[string]*Step{}, tracks: map[engine.Space]*track{}, measures: map[string]measure{}}
}

// measureKey tells a loop's beginning from its end, which may have one address.
func measureKey(p machine.Place) string { return p.At.String() + " " + string(p.Stage.Phase) }

// Observe sees an event just before the machine does.
func (h *History) Observe(e machine.Event) {
	h.now++
	if place := h.machine.Locate(e.Address); e.Kind == machine.Measured && place.Stage != nil && e.Tree != "" {
		h.measures[measureKey(place)] = measure{e.Tree, h.now}
	}
	place, space, ok := locate(h.machine, h.blobs, e)
	if !ok {
		return
	}
	t, s := h.track(space), h.byName[e.String()]
	if e.Tree != "" {
		t.mark(Moment{e.Tree, e.Commit, h.now}, s != nil && s.apart && e.Kind == machine.Finished && e.Result.OK(), s)
	}
	if s == nil {
		s = &Step{
			At: e.Address, Space: space, stage: place.Plan, plan: place.Planned(), caller: h.byName[e.Path], item: itemOf(place),
			once: place.Plan.Def.Once || place.Frame.Once, began: h.now, tree: t.latest().Tree,
		}
		h.steps, h.byName[e.String()] = append(h.steps, s), s
	}
	if e.Kind == machine.Finished {
		s.ended, s.result = h.now, e.Result
	}
	s.started = s.started || e.Kind != machine.Finished
	if t.active = slices.DeleteFunc(t.active, func(other *Step) bool { return other == s }); e.Tree != "" {
		t.since = slices.Clone(t.active)
	}
	if e.Kind == machine.Started && writes(s.plan) {
		s.apart, t.active, t.since = e.Apart, append(t.active, s), append(t.since, s)
	}
}

func itemOf(p machine.Place) value.Value {
	if p.At.Item == 0 {
		return nil
	}
	return p.Stage.Visit.Items[p.At.Item-1]
}

func (h *History) track(s engine.Space) *track {
	if h.tracks[s] == nil {
		h.tracks[s] = new(track)
	}
	return h.tracks[s]
}

func (t *track) latest() Moment {
	if len(t.moments) == 0 {
		return Moment{}
	}
	return t.moments[len(t.moments)-1]
}

// mark ends a stretch. Agents that work apart merge in turn, so one that has just merged was alone among them.
func (t *track) mark(m Moment, merged bool, s *Step) {
	if merged {
		t.since = slices.DeleteFunc(t.since, func(other *Step) bool { return other.apart && other != s })
	}
	if from := t.latest().Tree; from != "" && from != m.Tree && len(t.since) > 0 {
		t.stretches = append(t.stretches, Stretch{workspace.Span{From: from, To: m.Tree}, t.since, m.time})
	}
	t.moments = append(t.moments, m)
}

// Stretches returns the stretches of a Space that changed it, or have not ended.
func (h *History) Stretches(s engine.Space) []Stretch {
	t := h.track(s)
	if len(t.since) == 0 || len(t.moments) == 0 {
		return slices.Clone(t.stretches)
	}
	return append(slices.Clone(t.stretches), Stretch{Span: workspace.Span{From: t.latest().Tree}, Steps: t.since})
}

// Moments returns the snapshots of a Space, oldest first.
func (h *History) Moments(s engine.Space) []Moment { return h.track(s).moments }

// Steps returns all the run's steps, in the order that they began.
func (h *History) Steps() []*Step { return h.steps }

// Visit names the visit that the step is part of, as diff and fork take it.
func (s *Step) Visit() string {
	return machine.Address{Path: s.At.Path, Stage: s.At.Stage, Visit: s.At.Visit}.String()
}

// Reused reports whether a fork took the step's result from the run that it came from.
func (s *Step) Reused() bool { return !s.started && !s.plan.IsPure() && !s.result.Final }

// Inherits reports whether a step came before a fork's own work: it, or a step that it leads to, was reused.
func (h *History) Inherits(s *Step) bool {
	return slices.ContainsFunc(h.steps, func(later *Step) bool {
		if !later.Reused() || later.began < s.began {
			return false
		}
		return later == s || s.plan.IsPure() || strings.HasPrefix(later.At.Path+"/", s.At.String()+"/")
	})
}
