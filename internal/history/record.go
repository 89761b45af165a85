// Package history records what a run does to its files, as snapshots on the
// events of its journal, and reads that back for diff, undo and fork.
//
// A snapshot is taken as events are committed. That is after every step that
// they end and before every step that they start, so one serves for both.
package history

import (
	"fmt"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// spareSnapshots is how many may be taken between one command and the next,
// beside one for each second of the run. It keeps a long chain of them fast.
const spareSnapshots = 50

// A Camera takes a snapshot of a Space under a name, and says which commit it is on.
type Camera func(s engine.Space, name string) (tree, commit string, err error)

// A Recorder is a Journal that adds snapshots to events. It must Observe each of them first.
type Recorder struct {
	engine.Journal
	machine *machine.Machine
	camera  Camera
	warn    func(string)

	began       time.Time
	watches     map[engine.Space]*watch
	uncommitted []*watch // for each event, or nil
	spent       int      // spare snapshots
	names       int      // used so far
	warned      bool
}

// A watch is what a Recorder knows of one Space.
type watch struct {
	space        engine.Space
	writers      map[machine.Address]bool
	open         bool // something may have written since the last snapshot
	must, may    bool // take one at the next commit
	tree, commit string
}

// NewRecorder returns the Recorder of a machine that is about to be driven.
func NewRecorder(m *machine.Machine, j engine.Journal, c Camera, warn func(string)) *Recorder {
	return &Recorder{Journal: j, machine: m, camera: c, warn: warn, began: time.Now(), watches: map[engine.Space]*watch{}}
}

// writes reports whether a step can change the files of its Space.
func writes(s *plan.Step) bool {
	return s.Kind == plan.Withdraw || s.IsProcess() && !s.IsWorktree() && (s.Role == nil || s.Role.Profile.Writes())
}

// locate returns the step that an event begins, holds or ends, and the Space that it works in.
func locate(m *machine.Machine, blobs value.Blobs, e machine.Event) (place machine.Place, space engine.Space, ok bool) {
	if e.Kind != machine.Started && e.Result == nil || e.Kind.Intervenes() {
		return place, space, false
	}
	if place = m.Locate(e.Address); place.Step == nil {
		return place, space, false
	}
	frame := place.Frame
	if place.Plan == frame.Workflow.Open {
		if frame.Path == "" {
			return place, space, false
		}
		frame = m.Frames[frame.Caller.Path]
	}
	space, err := engine.SpaceOf(m, frame, blobs)
	return place, space, err == nil
}

// Observe sees an event just before the machine does.
func (r *Recorder) Observe(e machine.Event) {
	place, space, ok := locate(r.machine, r.Journal, e)
	if !ok {
		r.uncommitted = append(r.uncommitted, nil)
		return
	}
	w, step := r.watches[space], place.Planned()
	if w == nil {
		w = &watch{space: space, writers: map[machine.Address]bool{}}
		r.watches[space] = w
	}
	r.uncommitted = append(r.uncommitted, w)
	switch {
	case e.Kind == machine.Started && writes(step):
		w.must, w.may = w.must || !w.open || step.Role != nil, w.may || e.Item <= 1
		w.writers[e.Address] = true
	case e.Kind == machine.Started:
		w.must = w.must || step.Role != nil || step.Kind == plan.OpenWorktree
	case place.Step.Phase == machine.StepStarted && writes(step):
		w.must, w.may = w.must || step.Role != nil, w.may || e.Item == 0
		w.open = true // also if an earlier process began it
		delete(w.writers, e.Address)
	}
}

// Commit implements engine.Journal.
func (r *Recorder) Commit(events []machine.Event) error {
	taken := map[*watch]bool{}
	for i, w := range r.uncommitted {
		if w == nil {
			continue
		}
		if _, decided := taken[w]; !decided {
			taken[w] = r.due(w) && r.take(w)
			w.must, w.may = false, false
		}
		if taken[w] {
			events[i].Tree, events[i].Commit = w.tree, w.commit
		}
	}
	r.uncommitted = r.uncommitted[:0]
	return r.Journal.Commit(events)
}

func (r *Recorder) due(w *watch) bool {
	if w.must || w.open && len(w.writers) == 0 {
		return true
	}
	if !w.may || r.spent >= spareSnapshots+int(time.Since(r.began).Seconds()) {
		return false
	}
	r.spent++
	return true
}

// take uses a name again if its tree is kept under another. A failure does not stop the run.
func (r *Recorder) take(w *watch) bool {
	tree, commit, err := r.camera(w.space, fmt.Sprintf("%d-%d", r.began.UnixMilli(), r.names))
	if err != nil {
		if !r.warned {
			r.warn(fmt.Sprintf("warning: diff, undo and fork may miss changes: %v", err))
		}
		r.warned = true
		return false
	}
	if tree != w.tree {
		r.names++
	}
	w.tree, w.commit, w.open = tree, commit, len(w.writers) > 0
	return true
}
