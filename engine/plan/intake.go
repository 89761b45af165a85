package plan

import (
	"cmp"
	"io/fs"
	"path"
	"reflect"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/github/resource"
)

var asFiles = &form{name: "a glob of files within the workspace", kind: expression.String, strict: true, convert: func(data any) (any, error) {
	glob := path.Clean(value.Text(data))
	return when(glob != "." && fs.ValidPath(glob) && doublestar.ValidatePattern(glob), glob)
}}

// declareIntake finds a stage's intake. Its items get a type of their own, by
// which they are known in whatever forEach they reach.
func (c *compiler) declareIntake(s *Stage) {
	use := s.Def.Intake
	if s.intake = use.Inline; given(use.Name) {
		if def, err := c.Catalog.Intake(use.Name.Value); c.found(use.Name, err) {
			c.use(def.File)
			s.intake = def
		}
	}
	c.hasIntake = true
	s.output = &expression.Type{Kind: expression.List, Elem: itemType(s.intake)}
}

// Intake returns the definition of the stage's intake, or nil.
func (s *Stage) Intake() *definitions.Intake { return s.intake }

func itemType(def *definitions.Intake) *expression.Type {
	switch {
	case def == nil:
	case def.GitHub != nil:
		return typeOf(reflect.TypeFor[resource.Issue](), "")
	case def.Files != nil:
		return objectOf(types{"id": stringType, "path": stringType, "name": stringType})
	}
	return &expression.Type{}
}

func (c *compiler) intake(s *Stage, in scope) *Step {
	use, def := s.Def.Intake, s.intake
	with := c.entries(use.With, in, nil)
	switch {
	case def == nil:
		return &Step{Kind: Intake, Name: use.Name.Value}
	case use.Inline != nil:
		return c.intakeStep(def, in)
	}
	in.params, in.shared = paramsType(def.Params, false), true
	step := c.intakeStep(def, in)
	step.With, step.Params = with, def.Params
	c.checkArguments(step, use.With, use.Name.Pos, s.flawed)
	return step
}

func (c *compiler) intakeStep(def *definitions.Intake, in scope) *Step {
	ofItem := scope{params: in.params, listed: itemType(def)}
	step := &Step{
		Kind: Intake, Name: def.Name, Script: c.script(def.Run, in),
		Key: c.expression(def.Key, ofItem, nil), Filter: c.condition(def.Filter, ofItem),
	}
	inputs := []Field{c.env(def.Env, in), {inDir, c.value(def.Dir, in, asText)}, {InValue, object(
		Field{"files", c.value(def.Files, in, asFiles)}, Field{"github", c.request(def.GitHub, in, argumentForm)},
		Field{"limit", c.value(def.Limit, in, asPositive)}, Field{"maxAttempts", c.value(def.MaxAttempts, in, asPositive)},
	)}}
	if in.workflow != nil && (step.Key != nil || step.Filter != nil) {
		inputs = append(inputs, Field{InWith, builtin("{{ params }}", in)})
	}
	step.Inputs = object(inputs...)
	return step
}

// A FanOut is a stage with forEach.
type FanOut struct {
	Stage *Stage
	// Of is the intake stage whose items it plainly goes over, or nil.
	Of *Stage
}

// FanOuts lists the plan's forEach stages from the last to the first. Those of
// a called workflow stand just before its last call.
func (p *Plan) FanOuts() (list []FanOut) {
	intakes, seen := map[*expression.Type]*Stage{}, map[*Workflow]bool{}
	var walk func(*Workflow)
	walk = func(w *Workflow) {
		seen[w] = true
		stages := slices.Clone(w.Stages)
		slices.SortFunc(stages[:w.Declared], func(a, b *Stage) int { return cmp.Compare(a.order, b.order) })
		for _, s := range slices.Backward(stages) {
			if s.intake != nil {
				intakes[s.output.Elem] = s
			}
			if s.ForEach != nil {
				list = append(list, FanOut{Stage: s})
			}
			if callee := s.Steps[0].Callee; callee != nil && !seen[callee] {
				walk(callee)
			}
		}
	}
	walk(p.Root)
	for i := range list {
		list[i].Of = intakes[list[i].Stage.item]
	}
	return list
}
