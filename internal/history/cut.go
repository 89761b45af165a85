package history

import (
	"math"
	"slices"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/workspace"
)

// A Cut parts a run's steps into those that a fork reuses and those that it does again.
type Cut struct {
	Moment                  // zero if the run has no snapshot
	Spans  []workspace.Span // the run's own changes until then
	// Rewound may have changed the files between the point and its nearest snapshot.
	// Unfinished had changed the files, and were still at work.
	Rewound, Unfinished []*Step

	history *History
	time    int
	earlier map[*Step]bool // they must be reused
	beside  map[*Step]bool // they may be
	unsure  []*Step        // they are not safe to repeat, and nobody asked for that
}

// CutAt cuts the history of a run that works in home just before the first of some steps.
func (h *History) CutAt(home engine.Space, point []*Step) *Cut {
	c := &Cut{history: h, time: point[0].began, earlier: map[*Step]bool{}, beside: map[*Step]bool{}}
	t := h.track(home)
	for i, m := range t.moments {
		if i == 0 || m.time <= c.time { // before its first, nothing has written
			c.Moment = m
		}
	}
	changers := map[*Step]bool{}
	for _, stretch := range h.Stretches(home) {
		past := stretch.To != "" && stretch.ended <= c.Moment.time
		if past {
			c.Spans = append(c.Spans, stretch.Span)
		}
		for _, s := range stretch.Steps {
			if past && !changers[s] && !s.apart && (s.result == nil || s.ended > c.time) {
				c.Unfinished = append(c.Unfinished, s)
			}
			changers[s] = true
		}
	}
	chosen, firstEnd := map[*Step]bool{}, math.MaxInt
	for _, s := range point {
		if chosen[s] = true; s.result != nil {
			firstEnd = min(firstEnd, s.ended)
		}
	}
	c.Rewound = slices.DeleteFunc(slices.Clone(h.steps), func(s *Step) bool {
		return !changers[s] || s.ended <= c.Moment.time || s.ended >= c.time
	})
	until := c.time
	for _, s := range c.Rewound {
		until = min(until, s.ended)
	}
	for _, s := range h.steps {
		done := s.result != nil && !s.result.Final
		switch {
		case chosen[s], s.began > firstEnd, s.plan.IsPure(), s.plan.Kind == plan.Call, s.At.Path == "" && s.plan.IsWorktree():
			continue
		case done && s.ended < until:
			c.earlier[s] = true
		case done && s.result.OK() && !changers[s] && s.tree == c.Tree && s.Space == home:
			c.beside[s] = true
		}
		if s.once && s.plan.IsProcess() && !s.plan.IsGate() && !s.plan.IsWorktree() {
			c.unsure = append(c.unsure, s)
		}
	}
	return c
}
