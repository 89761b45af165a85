package engine

import (
	"fmt"

	"github.com/fleet/fleet/engine/plan"
)

// A pool decides which queued tasks may begin. Agents and commands each take
// a worker, and calls take none, so nested runs cannot starve one another.
//
// Tasks that must not overlap name different rooms, and one room is open at a
// time. The room "" is always open.
type pool struct {
	free      int
	queues    map[string][]*Task
	idle      []*Task // those that take no worker
	queued    int
	open      string
	occupants int
}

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
	if p.queues == nil {
		p.queues = map[string][]*Task{}
	}
	p.queued++
	t.queued = p.queued
	p.queues[t.room] = append(p.queues[t.room], t)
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
	for room, queue := range p.queues {
		if (room == "" || room == p.open || p.occupants == 0) && (next == nil || queue[0].queued < next.queued) {
			next = queue[0]
		}
	}
	if next == nil {
		return nil
	}
	if p.queues[next.room] = p.queues[next.room][1:]; len(p.queues[next.room]) == 0 {
		delete(p.queues, next.room)
	}
	if p.free--; next.room != "" {
		p.open = next.room
		p.occupants++
	}
	return next
}

func (p *pool) release(t *Task) {
	if t.Step.IsProcess() {
		p.free++
	}
	if t.room != "" {
		p.occupants--
	}
}
