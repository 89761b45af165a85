package engine

import (
	"fmt"
	"time"

	"github.com/fleet/fleet/engine/plan"
)

// A pool decides which queued tasks may begin. Agents and commands each take
// a worker, and calls take none, so nested runs cannot starve one another.
//
// Tasks that must not overlap name different rooms, and one room is open at a
// time. The room "" is always open.
type pool struct {
	free      int
	queues    map[queueKey][]*Task
	lanes     map[string]*lane
	idle      []*Task // those that take no worker
	queued    int
	open      string
	occupants int
}

type queueKey struct{ room, lane string }

// A lane is the tasks that call one service. After a rate limit none begins
// until it lifts, and then half as many run at once, and one more for each success.
type lane struct {
	running int
	limit   int // 0 for none
	until   time.Time
}

func newPool(workers int) pool {
	return pool{free: workers, queues: map[queueKey][]*Task{}, lanes: map[string]*lane{}}
}

func (l *lane) open() bool {
	return l.limit == 0 || l.running < l.limit && !time.Now().Before(l.until)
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
	if p.lanes[t.lane] == nil {
		p.lanes[t.lane] = &lane{}
	}
	p.queued++
	t.queued = p.queued
	key := queueKey{t.room, t.lane}
	p.queues[key] = append(p.queues[key], t)
}

// take returns the task that has waited longest of those that may begin, or nil.
func (p *pool) take() (next *Task) {
	if len(p.idle) > 0 {
		next, p.idle = p.idle[0], p.idle[1:]
		return next
	}
	if p.free == 0 {
		return nil
	}
	for key, queue := range p.queues {
		fits := key.room == "" || key.room == p.open || p.occupants == 0
		if fits && p.lanes[key.lane].open() && (next == nil || queue[0].queued < next.queued) {
			next = queue[0]
		}
	}
	if next == nil {
		return nil
	}
	key := queueKey{next.room, next.lane}
	if p.queues[key] = p.queues[key][1:]; len(p.queues[key]) == 0 {
		delete(p.queues, key)
	}
	p.lanes[next.lane].running++
	if p.free--; next.room != "" {
		p.open = next.room
		p.occupants++
	}
	return next
}

func (p *pool) release(t *Task) {
	if t.Step.IsProcess() {
		p.free++
		p.lanes[t.lane].running--
	}
	if t.room != "" {
		p.occupants--
	}
}
