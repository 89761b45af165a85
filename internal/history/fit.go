package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// A Misfit is an earlier result that a plan cannot use.
type Misfit struct {
	*Step
	Why error
}

func (m Misfit) Error() string {
	return fmt.Sprintf("the result of %s cannot be reused: %v", m.At, m.Why)
}

// A Fork describes the run that is to go on from a Cut.
type Fork struct {
	Plan  *plan.Plan
	With  map[string]any
	Blobs value.Blobs
	Facts map[string]string // the fields of run, as they were at the Cut
}

// Fit plays the earlier results through the fork's plan, with no effect, and
// returns those that it takes. Notes say where the fork will differ from its source.
func (c *Cut) Fit(ctx context.Context, f Fork) (seed *Seed, notes []string, err error) {
	t := &trial{Cut: c, Fork: f}
	for again := true; again; {
		if err := t.play(ctx); err != nil {
			return nil, nil, err
		}
		again = false
		for _, path := range slices.Sorted(maps.Keys(t.machine.Frames)) {
			if frame := t.machine.Frames[path]; path != "" && frame.Workflow.Open != nil && frame.Opened() && t.forget(path) {
				again, notes = true, append(notes, path+" had not finished in its own worktree, so it starts afresh in a new one")
			}
		}
	}
	seed = &Seed{Results: map[string]machine.Result{}, Trees: t.trees}
	var talks []*Step
	for _, s := range c.history.steps {
		why := t.refused[s]
		switch {
		case why != nil && (c.earlier[s] || s.plan.Kind == plan.Call && s.began < c.time):
			return nil, nil, Misfit{s, why}
		case c.earlier[s] && !t.taken[s]:
			return nil, nil, Misfit{s, errors.New("the workflow no longer comes to it, or has something new before it")}
		case !t.taken[s]:
			continue
		case s.stage.Def.ContinueSession:
			talks = append(talks, s)
		}
		if seed.Results[s.At.String()], err = copyOf(*s.result, c.history.blobs, f.Blobs); err != nil {
			return nil, nil, err
		}
	}
	for _, s := range c.unsure {
		if !t.taken[s] {
			seed.Unsure = append(seed.Unsure, s.At.String())
		}
	}
	for _, n := range []struct {
		steps []*Step
		text  string
	}{
		{c.Rewound, "no snapshot was taken after them, so these run again"},
		{c.Unfinished, "these were at work at that point, and run again on the files as they then were"},
		{talks, "conversations are not carried over, so the next visits to these begin new ones"},
	} {
		if len(n.steps) > 0 {
			notes = append(notes, n.text+": "+Visits(n.steps))
		}
	}
	return seed, notes, nil
}

// A trial drives a fork's plan until every branch is at a step that must be done for real.
type trial struct {
	engine.Executor // nil: every effect is stubbed
	*Cut
	Fork

	machine *machine.Machine
	journal *engine.Memory
	taken   map[*Step]bool
	refused map[*Step]error
	trees   map[string]string
}

func (t *trial) play(ctx context.Context) error {
	t.machine, t.journal = machine.New(t.Plan), new(engine.Memory)
	t.taken, t.refused, t.trees = map[*Step]bool{}, map[*Step]error{}, map[string]string{}
	_, err := engine.Drive(ctx, engine.Params{Machine: t.machine, With: t.With, Journal: t.journal, Executor: t, Stub: t.stub, StubTree: t.measure})
	return errors.Join(err, ctx.Err())
}

// forget gives up the results under a call, and reports whether there were any.
func (t *trial) forget(path string) bool {
	under := func(s *Step, _ bool) bool { return strings.HasPrefix(s.At.Path+"/", path+"/") }
	before := len(t.earlier) + len(t.beside)
	maps.DeleteFunc(t.earlier, under)
	maps.DeleteFunc(t.beside, under)
	return len(t.earlier)+len(t.beside) < before
}

func (t *trial) Fact(_ context.Context, s engine.Space, name string) (string, error) {
	if own := map[string]string{"workspace": s.Dir, "branch": s.Branch, "base": s.Base}[name]; own != "" {
		return own, nil
	}
	return t.Facts[name], nil
}

// measure gives a tree that was not measured a name of its own, which counts as progress.
func (t *trial) measure(place machine.Place) (string, bool) {
	key := measureKey(place)
	t.trees[key] = key
	if m, ok := t.history.measures[key]; ok && m.time < t.time {
		t.trees[key] = m.tree
	}
	return t.trees[key], true
}

func (t *trial) stub(task *engine.Task) (engine.Outcome, bool) {
	s, stop := t.history.byName[task.At.String()], engine.Outcome{Hold: machine.Question}
	switch {
	case task.At.Path == "" && task.Step.IsWorktree():
		return engine.Outcome{Output: engine.Space{}.Output()}, true
	case s == nil, !t.earlier[s] && !t.beside[s] && s.plan.Kind != plan.Call:
		return stop, task.Step.Kind != plan.Call
	}
	var outcome engine.Outcome
	if s.result != nil {
		outcome = outcomeOf(s.result, t.history.blobs)
	}
	if t.refused[s] = t.misfit(s, task, outcome); t.refused[s] != nil {
		return stop, true
	}
	t.taken[s] = s.plan.Kind != plan.Call
	return outcome, t.taken[s]
}

// misfit says why a task cannot take the outcome of the step that had its address.
func (t *trial) misfit(s *Step, task *engine.Task, outcome engine.Outcome) error {
	answer, _ := outcome.Output.(map[string]any)
	shaped := outcome.OK() && (s.plan.Kind == plan.Agent || s.plan.Kind == plan.Run)
	switch choice := value.Text(answer["choice"]); {
	case s.plan.Kind != task.Step.Kind:
		return fmt.Errorf("its kind was %q and is now %q", s.plan.Kind, task.Step.Kind)
	case s.plan.Name != task.Step.Name:
		return fmt.Errorf("its %s was %q and is now %q", s.plan.Kind, s.plan.Name, task.Step.Name)
	case !bytes.Equal(s.item, itemOf(t.machine.Locate(task.At))):
		return errors.New("forEach now has another item in its place")
	case outcome.Final:
		return errors.New(outcome.Message)
	case s.plan.Kind == plan.Ask && outcome.OK() && choice+strings.Join(task.Inputs.Choices, "") != "" && !slices.Contains(task.Inputs.Choices, choice):
		return fmt.Errorf("the answer %q is not among its choices now", choice)
	case shaped && task.Stage.Schema != nil:
		if err := task.Stage.Schema.Validate(outcome.Output); err != nil {
			return fmt.Errorf("it does not fit the stage's output now: %w", err)
		}
	case shaped && s.stage.Schema != nil:
		return errors.New("it was parsed by a schema, and the stage's output is now text")
	}
	return nil
}
