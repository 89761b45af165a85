package engine

import (
	"fmt"
	"time"

	"github.com/fleet/fleet/engine/plan"
)

// A pool decides which queued tasks may begin. Agents and commands each take
// a worker, and calls take none, so nested runs cannot starve one another.
//
// Tasks that must not overlap name different rooms, and in each Space one room
// is open at a time. The room "" is always open.
type pool struct {
	free   int
	queues map[queueKey][]*Task
	lanes  map[string]*lane
	idle   []*Task // those that take no worker
	queued int
	open   map[string]openRoom // by space
	wall   wallClock
}

type queueKey struct{ space, room, lane string }

// A seat is what a task needs of the pool.
type seat struct {
	queueKey
	queued int // its place in line
	taken  bool
}

type openRoom struct {
	name      string
	occupants int
}

// A lane is the tasks that call one service. After a rate limit none begins
// until it lifts, and then half as many run at once, and one more for each success.
type lane struct {
	running int
	limit   int // 0 for none
	until   time.Time
}

func newPool(workers int, wall wallClock) pool {
	return pool{free: workers, wall: wall, queues: map[queueKey][]*Task{}, lanes: map[string]*lane{}, open: map[string]openRoom{}}
}

func (l *lane) open(wall wallClock) bool {
	return l.limit == 0 || l.running < l.limit && !wall.now().Before(l.until)
}

func (p *pool) slow(name string, until time.Time) {
	if l := p.lanes[name]; name != "" && until.After(l.until) {
		l.limit, l.until = max(1, l.running/2), until
	}
}

func (p *pool) quicken(name string) {
	if l := p.lanes[name]; l != nil && l.limit > 0 {
		l.limit++
	}
}

func (p *pool) empty() bool { return len(p.queues) == 0 }

// roomOf keeps gates apart from agents that can change the tree. Where files
// are protected, agents that overlap share one "before", so they must also
// have the same allowances.
func roomOf(t *Task, protected bool) string {
	switch role := t.Step.Role; {
	case t.Step.Kind == plan.JudgeGate && protected:
		return "judge"
	case t.Step.Kind == plan.Withdraw:
		return "withdraw"
	case t.Step.IsGate():
		return "gate"
	case role != nil && protected:
		return fmt.Sprintf("agent %q %q", t.Inputs.MayEdit, t.Inputs.MayAdd)
	case role != nil && role.Profile.Writes():
		return "agent"
	}
	return ""
}

func (p *pool) add(t *Task) {
	if !t.Step.IsProcess() {
		p.idle = append(p.idle, t)
		return
	}
	key := t.seat.queueKey
	if p.lanes[key.lane] == nil {
		p.lanes[key.lane] = &lane{}
	}
	p.queued++
	t.seat.queued = p.queued
	p.queues[key] = append(p.queues[key], t)
}

// take returns the task that has waited longest of those that may begin, or nil. None may pass one that mustWait.
func (p *pool) take(mustWait func(*Task) bool) (next *Task) {
	if len(p.idle) > 0 {
		next, p.idle = p.idle[0], p.idle[1:]
		return next
	}
	if p.free == 0 {
		return nil
	}
	for key, queue := range p.queues {
		open := p.open[key.space]
		fits := key.room == "" || key.room == open.name || open.occupants == 0
		if fits && p.lanes[key.lane].open(p.wall) && (next == nil || queue[0].seat.queued < next.seat.queued) && !mustWait(queue[0]) {
			next = queue[0]
		}
	}
	if next == nil {
		return nil
	}
	key := next.seat.queueKey
	if p.queues[key] = p.queues[key][1:]; len(p.queues[key]) == 0 {
		delete(p.queues, key)
	}
	next.seat.taken = true
	p.occupy(key, 1)
	return next
}

// release frees a task's seat, if it has one.
func (p *pool) release(t *Task) {
	if t.seat.taken {
		t.seat.taken = false
		p.occupy(t.seat.queueKey, -1)
	}
}

func (p *pool) occupy(key queueKey, n int) {
	p.free -= n
	p.lanes[key.lane].running += n
	if key.room != "" {
		p.open[key.space] = openRoom{key.room, p.open[key.space].occupants + n}
	}
}
