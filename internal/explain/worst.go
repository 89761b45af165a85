package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/internal/diagram"
)

// A WorstCase bounds a run that is never interrupted, and whose provider always
// answers. Its time assumes that nothing overlaps, and leaves out waits for a person.
type WorstCase struct {
	// AgentCalls and Millis are nil if they depend on something unknown.
	AgentCalls *int64 `json:"agentCalls"`
	Millis     *int64 `json:"milliseconds"`
	// Calls and Time say the same for people, in terms of n and t if need be.
	Calls string `json:"calls"`
	Time  string `json:"time"`
	// Counts are what n is the largest of, and Durations what t is the longest of.
	Counts    []string `json:"unknownCounts"`
	Durations []string `json:"unknownDurations"`
	// Questions are the stages that wait for a person.
	Questions []string `json:"questions"`

	cost   cost
	visits []count // of the root's stages, by index
}

type bounder struct {
	*WorstCase
	root    *plan.Workflow
	timeout cost            // of a step that has no limit of its own
	phase   cost            // of such an agent, command or gate, under the calls that lead to it
	known   map[string]cost // by workflow, params and phase
	noted   map[string]bool
}

// Worst bounds a workflow. A param that is not given has its default, or is unknown if it is
// required. Timeout limits the agents, commands and gates that have no limit of their own.
func Worst(w *plan.Workflow, given map[string]any, timeout time.Duration) *WorstCase {
	worst := &WorstCase{Counts: []string{}, Durations: []string{}, Questions: []string{}}
	usual := cost{millis: count{float64(timeout.Milliseconds())}}
	b := &bounder{WorstCase: worst, root: w, timeout: usual, phase: usual, known: map[string]cost{}, noted: map[string]bool{}}
	c := b.workflow(w, bind(w.Def.Params, given, nil))
	worst.cost, worst.AgentCalls, worst.Calls = c, c.calls.number(), c.calls.String()
	worst.Time = formula(c.millis.overflows() || c.untimed.overflows(), slices.Concat(c.millis.terms(duration), c.untimed.terms(whole, "t")))
	if c.untimed.isZero() {
		worst.Millis = c.millis.number()
	}
	return worst
}

func (b *bounder) workflow(w *plan.Workflow, in params) (total cost) {
	id := w.Def.File.Path + in.String() + fmt.Sprint(b.phase)
	if c, ok := b.known[id]; ok {
		return c
	}
	visits := b.visitsOf(w, in)
	for _, s := range w.Stages {
		if !visits[s.Index].isZero() {
			total = total.plus(b.visit(site{w, s, in}).times(visits[s.Index]))
		}
	}
	if b.known[id] = total; w == b.root {
		b.visits = visits
	}
	return total
}

// visitsOf counts a first pass, and one more each time a loop that holds the stage is taken.
// A loop's own count starts again whenever a later stage's loop goes over it.
func (b *bounder) visitsOf(w *plan.Workflow, in params) []count {
	passes := make([]count, len(w.Stages))
	for _, s := range slices.Backward(diagram.Order(w)) {
		starts := passes[s.Index].plus(count{1})
		if in.never(s.When) {
			passes[s.Index] = nil
			continue
		}
		passes[s.Index] = starts
		for _, r := range s.Rules() {
			if r.Route != plan.Loop || in.never(r.When) {
				continue
			}
			taken := b.turns(site{w, s, in}, r).times(starts)
			if taken.overflows() { // going on would take time in the square of the stages
				return slices.Repeat([]count{taken}, len(passes))
			}
			for _, member := range r.Body() {
				passes[member.Index] = passes[member.Index].plus(taken)
			}
		}
	}
	return passes
}

// turns is how often a loop can be taken before its count starts again.
func (b *bounder) turns(at site, r *plan.Rule) count {
	limit, known := at.params.eval(r.MaxPasses)
	if !known {
		return b.unknown(&b.Counts, at, "the maxPasses", r.MaxPasses)
	}
	if passes, ok := limit.(int); ok {
		return count{float64(passes - 1)}
	}
	return count{plan.DefaultMaxPasses - 1}
}

func (b *bounder) visit(at site) (attempt cost) {
	s, items := at.stage, count{1}
	if list, known := at.params.eval(s.ForEach); !known {
		items = b.unknown(&b.Counts, at, "the number of items", s.ForEach)
	} else if list, ok := list.([]any); ok {
		items = count{float64(len(list))}
	}
	if items.isZero() {
		return cost{}
	}
	setting := fieldOf(s.Settings, "retries")
	given, known := at.params.eval(setting)
	n, _ := given.(int)
	retries := count{float64(n)}
	if !known {
		retries = b.unknown(&b.Counts, at, "the retries", setting)
	}
	for _, step := range s.Steps {
		attempt = attempt.plus(b.step(at, step))
	}
	return attempt.times(retries.plus(count{1})).times(items)
}

func (b *bounder) step(at site, step *plan.Step) (c cost) {
	switch step.Kind {
	case plan.Set, plan.CheckGate:
		return c
	case plan.Ask:
		b.note(&b.Questions, b.name(at))
		return c
	case plan.GitHub:
		if step.AwaitsReview() {
			b.note(&b.Questions, b.name(at))
			return c
		}
	case plan.Wait:
		return b.timed(at, "the wait", fieldOf(step.Inputs, plan.InWait), at.params)
	case plan.Call:
		return b.call(at, step)
	}
	limit, in := fieldOf(step.Inputs, plan.InTimeout), at.params
	if step.With != nil {
		in = at.params.arguments(step)
	}
	if own, known := in.eval(limit); known && own == nil { // a gate's own limit wins over its stage's
		limit, in = fieldOf(step.Limits, plan.InTimeout), at.params
	}
	if given, known := in.eval(limit); !known || given != nil {
		c = b.timed(at, "the timeout", limit, in)
	} else if c = b.timeout; step.IsProcess() {
		c = b.phase
	}
	switch {
	case step.Kind == plan.JudgeGate, step.Kind == plan.Agent && at.stage.Schema != nil:
		c.calls = count{1 + schema.RepairTurns}
	case step.Kind == plan.Agent:
		c.calls = count{1}
	}
	return c
}

func (b *bounder) timed(at site, what string, t *plan.Template, in params) cost {
	given, known := in.eval(t)
	if !known {
		b.unknown(&b.Durations, at, what, t)
		return cost{untimed: count{1}}
	}
	millis, _ := given.(int)
	return cost{millis: count{float64(millis)}}
}

// call bounds a called workflow, all of whose work ends at its stage's timeout.
func (b *bounder) call(at site, step *plan.Step) cost {
	outer, phase := b.phase, fieldOf(step.Limits, plan.InPhaseLimit)
	if given, known := at.params.eval(phase); !known || given != nil {
		b.phase = b.timed(at, "the phaseTimeoutMs", phase, at.params)
	}
	c := b.workflow(step.Callee, at.params.arguments(step))
	b.phase = outer
	given, _ := at.params.eval(fieldOf(step.Limits, plan.InTimeout))
	if limit, ok := given.(int); ok {
		if inner := c.millis.number(); inner == nil || !c.untimed.isZero() || *inner > int64(limit) {
			c.millis, c.untimed = count{float64(limit)}, nil
		}
	}
	return c
}
