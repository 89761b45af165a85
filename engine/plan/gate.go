package plan

import (
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/glob"
)

// missingGate stands for a gate that is unknown or not trusted, in a plan that may not run.
const missingGate StepKind = "missing gate"

func (c *compiler) gate(use definitions.GateUse, in scope) *Step {
	if use.Inline != nil {
		c.protect(use.Inline)
		return c.gateStep(use.Inline, in)
	}
	with := c.entries(use.With, in, nil)
	def, err := c.Catalog.Gate(use.Name.Value)
	if !c.found(use.Name, err) {
		return &Step{Kind: missingGate, Name: use.Name.Value}
	}
	if !c.used[def.File] {
		c.use(def.File)
		c.protect(def)
	}
	before := len(c.problems)
	in.params, in.shared = paramsType(def.Params, false), true
	step := c.gateStep(def, in)
	if len(c.problems) > before {
		c.blameUse(use.Name, def, before)
	}
	step.With, step.Params = with, def.Params
	c.checkArguments(step, use.With, use.Name.Pos, in.stage.flawed)
	return step
}

// blameUse moves to a use of a gate those of the latest problems that the gate
// does not have by itself.
func (c *compiler) blameUse(name definitions.Text, def *definitions.Gate, before int) {
	inUse := slices.Clone(c.problems[before:])
	c.gateAlone(def, false)
	own := c.problems[before+len(inUse):]
	for i, p := range inUse {
		if !p.Warning && p.Pos.File == def.File && !slices.ContainsFunc(own, func(q definitions.Problem) bool { return q.Pos == p.Pos }) {
			var moved definitions.Problems
			moved.Errorf(name.Pos, "the gate %q does not fit this stage: %s:%d:%d: %s", def.Name, def.File.Path, p.Pos.Line, p.Pos.Column, p.Message)
			c.problems[before+i] = moved[0]
		}
	}
}

// gateAlone checks a gate's file, whatever stage may use it.
func (c *compiler) gateAlone(def *definitions.Gate, paramsLost bool) {
	c.gateStep(def, scope{params: paramsType(def.Params, paramsLost), detached: true, item: true, own: ownWork})
}

func (c *compiler) protect(def *definitions.Gate) {
	if len(def.Protect) == 0 {
		return
	}
	faults := remember(c.Cache, def, func() (faults definitions.Problems) {
		for _, pattern := range def.Protect {
			if err := glob.Check(pattern.Value); err != nil {
				faults.Errorf(pattern.Pos, "%v", err)
			}
		}
		return faults
	})
	for _, p := range faults {
		c.predict(p.Pos, "%s", p.Message)
	}
	for _, pattern := range def.Protect {
		c.plan.Protect = append(c.plan.Protect, pattern.Value)
	}
}

func (c *compiler) gateStep(def *definitions.Gate, in scope) *Step {
	step := &Step{Name: def.Name}
	var inputs []Field
	switch {
	case given(def.Run):
		step.Kind, step.Script = RunGate, c.script(def.Run, in)
		inputs = []Field{c.env(def.Env, in), {inDir, c.value(def.Dir, in, asText)}}
	case given(def.Judge):
		step.Kind = JudgeGate
		step.Role, _ = c.agent(def.Judge, nil)
		// A judge that could edit would change what the gates before it passed.
		step.Role.Profile.CanWrite, step.Role.Servers.All = false, false
		inputs = []Field{{InPrompt, c.text(def.Rubric, in, asText)}}
		if s := in.stage; s != nil {
			work := "{{ text }}"
			if s.Work == 0 {
				work = "{{ from.text }}"
			}
			inputs = append(inputs, Field{inWork, builtin(work, in)}, Field{inDiff, builtin("{{ run.diff }}", in)})
			c.plan.ReadsDiff = true
		}
	default:
		step.Kind = CheckGate
		inputs = []Field{{InValue, c.condition(def.Check, in)}, {InPrompt, literal(def.Check.Value)}}
	}
	step.Inputs = object(append(inputs, Field{InTimeout, c.value(def.Timeout, in, asLimit)})...)
	return step
}
