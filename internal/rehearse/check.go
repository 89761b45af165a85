package rehearse

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/suggest"
)

// maxHinted is how many problems get a hint, since each hint looks at every stage.
const maxHinted = 50

type checker struct{ definitions.Problems }

// Check returns what a test says that does not fit its workflow.
func Check(t *definitions.Test, w *plan.Workflow) definitions.Problems {
	var c checker
	for _, tc := range t.Cases {
		_, unknown := tc.Arguments(w.Def.Params)
		c.Problems = append(c.Problems, unknown...)
		c.stubs(tc.Stubs, w)
		c.expectations(tc.Expect, w)
	}
	return c.Sorted()
}

func (c *checker) stage(w *plan.Workflow, name string, pos definitions.Pos) *plan.Stage {
	s := w.Stage(name)
	if s == nil {
		var names []string
		for i := 0; i < len(w.Stages) && len(c.Problems) < maxHinted; i++ {
			names = append(names, w.Stages[i].Name)
		}
		c.Errorf(pos, "%s has no stage %q%s", w.Def.Name, name, suggest.Hint(name, names))
	}
	return s
}

func (c *checker) expectations(x definitions.Expect, w *plan.Workflow) {
	for _, visits := range x.Visits {
		c.selected(w, visits.Name, false)
	}
	for _, stage := range x.Stages {
		c.selected(w, stage.Name, false)
	}
	for _, prompts := range x.Prompts {
		if s := c.selected(w, prompts.Name, true); s != nil && len(prompted(s)) == 0 {
			c.Errorf(prompts.Name.Pos, "%q has no agent, question or judge, so it has no prompt", s.Name)
		}
	}
	for _, output := range x.Outputs {
		c.output(w, output.Name)
	}
}

// selected follows a selector through the calls that it names.
func (c *checker) selected(w *plan.Workflow, written definitions.Text, mayNarrow bool) (s *plan.Stage) {
	switch which, ok := parseSelector(written.Value); {
	case !ok && mayNarrow:
		c.Errorf(written.Pos, "%q names no stage; write STAGE or CALL/STAGE, then any of @VISIT, [INDEX] and #ATTEMPT", written.Value)
		return nil
	case !ok, which != selector{} && !mayNarrow:
		c.Errorf(written.Pos, "%q names no stage; write STAGE or CALL/STAGE", written.Value)
		return nil
	}
	for _, name := range stageNames(written.Value) {
		if w == nil {
			c.Errorf(written.Pos, "%q calls no workflow", s.Name)
			return nil
		}
		if s = c.stage(w, name, written.Pos); s == nil {
			return nil
		}
		w = s.Steps[0].Callee
	}
	return s
}

func (c *checker) output(w *plan.Workflow, name definitions.Text) {
	var names []string
	for _, f := range w.Outputs {
		names = append(names, f.Key)
	}
	if !slices.Contains(names, name.Value) {
		c.Errorf(name.Pos, "%s has no output %q%s", w.Def.Name, name.Value, suggest.Hint(name.Value, names))
	}
}

func (c *checker) stubs(stubs definitions.Stubs, w *plan.Workflow) {
	for _, visits := range stubs {
		name := visits.Name
		if call, inner, nested := strings.Cut(name.Value, "/"); nested {
			c.Errorf(name.Pos, "the stubs of a called workflow go inside its stage's, as in %s: [{ stubs: { %s: [{}] } }]", call, inner)
			continue
		}
		s := c.stage(w, name.Value, name.Pos)
		if s == nil {
			continue
		}
		first := slices.IndexFunc(s.Steps, func(step *plan.Step) bool { return !step.IsPure() })
		if first < 0 {
			c.Errorf(name.Pos, "%q has no effects, so it runs for real and takes no stub; stub the stages that it reads", s.Name)
			continue
		}
		for _, visit := range visits.Value {
			c.stub(visit, subject{stage: s, step: s.Steps[first], whole: true})
		}
	}
}
