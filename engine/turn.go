package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// A line holds the agents of one Space that work apart and have yet to merge.
// One that awaits its turn holds no worker and no room, so those ahead of it can always run.
type line struct {
	tasks   []*Task // by rank
	merging *Task
	merged  int
}

// A turn is a task's place in a line.
type turn struct {
	// rank is how many had merged when it joined, then its place in declared order.
	// So it never waits for an agent that began from later work than it did.
	rank     []int
	line     *line
	room     string // that it needs to merge
	arrived  bool
	arrivals chan<- *Task
	given    chan struct{}
}

// AwaitTurn blocks a task that is Apart until all those ahead of it are done, and
// no gate is looking at its Space. The turn lasts until the task ends. The wait
// is not silence, and takes nothing from its timeout. It may be called once.
func (t *Task) AwaitTurn(ctx context.Context) error {
	t.turn.arrivals <- t
	select {
	case <-t.turn.given:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// rivalled reports whether a step is an agent that edits, where another may do
// so in the same Space at the same time. It goes by the plan, and not by timing.
func (d *driver) rivalled(place machine.Place) bool {
	if !place.Planned().Edits() {
		return false
	} else if d.MayMerge != nil {
		return true
	}
	if place.Stage.Visit.Parallel && slices.ContainsFunc(place.Plan.Steps, func(s *plan.Step) bool { return s != place.Planned() && s.Edits() }) {
		return true
	}
	return slices.ContainsFunc(d.callers(place), func(p machine.Place) bool {
		return p.Plan.Rivalled || p.Stage.Visit.Concurrency > 1 && len(p.Stage.Visit.Items) > 1
	})
}

// callers returns a place and the calls that lead to it within its Space, outermost first.
func (d *driver) callers(place machine.Place) []machine.Place {
	if f := place.Frame; f.Path != "" && f.Workflow.Open == nil {
		return append(d.callers(d.Machine.Locate(f.Caller)), place)
	}
	return []machine.Place{place}
}

// join puts a task in line. Until its turn it is in no room, as it leaves the Space alone.
func (d *driver) join(t *Task, place machine.Place) {
	l := d.lines[t.seat.space]
	if l == nil {
		l = new(line)
		d.lines[t.seat.space] = l
	}
	t.turn = &turn{rank: []int{l.merged}, line: l, room: t.seat.room, arrivals: d.arrivals, given: make(chan struct{})}
	t.seat.room = ""
	for _, p := range d.callers(place) {
		t.turn.rank = append(t.turn.rank, p.Plan.Index, p.At.Item, p.At.Step)
	}
	i, _ := slices.BinarySearchFunc(l.tasks, t, func(a, b *Task) int { return slices.Compare(a.turn.rank, b.turn.rank) })
	l.tasks = slices.Insert(l.tasks, i, t)
}

func (d *driver) arrive(t *Task) {
	d.pool.release(t)
	w := d.watched[t]
	t.turn.arrived, w.waiting, w.paused = true, true, d.clock.now()
}

// callTurns queues the first of each line for its seat, if it is ready to merge.
func (d *driver) callTurns() {
	for _, space := range slices.Sorted(maps.Keys(d.lines)) { // so that a replay queues them alike
		l := d.lines[space]
		if first := l.tasks[0]; l.merging == nil && first.turn.arrived && !d.onTrial(space) && (d.MayMerge == nil || d.MayMerge()) {
			l.merging, first.seat.room = first, first.turn.room
			d.pool.add(first)
		}
	}
}

// onTrial reports whether tentative work in a Space awaits its gates' verdict. Nothing merges meanwhile,
// so that they judge no other work, and others' gates do not judge it. A gate that is held gives
// that up, if the work is in the tree for later gates to see.
func (d *driver) onTrial(space string) (awaits bool) {
	for at, dir := range d.trials {
		if step := d.Machine.Locate(at).Step; step == nil || !d.wholeTrials && step.Phase != machine.StepQueued && step.Phase != machine.StepStarted {
			delete(d.trials, at)
		} else if dir == space {
			awaits = true
		}
	}
	return awaits
}

func (d *driver) giveTurn(t *Task) {
	w := d.watched[t]
	if w == nil { // it was ended as it queued
		d.pool.release(t)
		return
	}
	now := d.clock.now()
	w.began, w.heard, w.waiting = w.began+now-w.paused, now, false
	close(t.turn.given)
}

// dismiss takes a task that has ended, or cannot begin, out of the pool and its line.
func (d *driver) dismiss(t *Task, ok bool) {
	if d.pool.release(t); t.turn == nil {
		return
	}
	l := t.turn.line
	if l.merging == t {
		if l.merging = nil; ok {
			l.merged++
		}
	}
	i := slices.Index(l.tasks, t)
	if l.tasks = slices.Delete(l.tasks, i, i+1); len(l.tasks) == 0 {
		delete(d.lines, t.seat.space)
	}
}
