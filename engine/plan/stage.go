package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/internal/suggest"
)

// declare works out what can be known of a stage's output before any
// expression is compiled, since a loop lets earlier stages read it.
func (c *compiler) declare(s *Stage) {
	def := s.Def
	switch def.Kind {
	case definitions.Agents, definitions.Run:
		s.output = stringType
	case definitions.Gates:
		s.output = listOf(objectOf(types{"name": stringType, "ok": boolType, "text": stringType}))
	case definitions.Ask:
		s.output = objectOf(types{"choice": stringType, "comment": stringType})
	case definitions.Set:
		s.output = objectOf(types{})
		for _, e := range def.Set {
			s.output.Fields[e.Key.Value] = nil
		}
	}
	if def.Output != nil {
		var errs []schema.Error
		s.output = nil
		if s.Schema, errs = schema.Compile(def.Output.Data()); len(errs) == 0 {
			s.output = s.Schema.Type()
		}
		for _, e := range errs {
			c.problems.Errorf(placeOf(def.Output, e.Path), "%s", e.Message)
		}
	}
	if len(def.Agents) > 1 {
		s.output = listOf(objectOf(types{"name": stringType, "ok": boolType, "reason": reasonType, "output": s.output}))
	}
}

// placeOf follows a path of keys and indexes into v as far as it leads.
func placeOf(v *definitions.Value, path []string) definitions.Pos {
	if len(path) == 0 {
		return v.Pos
	}
	if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(v.List) {
		return placeOf(v.List[i], path[1:])
	}
	for _, e := range v.Map {
		if e.Key.Value == path[0] && e.Value != nil {
			return placeOf(e.Value, path[1:])
		}
	}
	return v.Pos
}

func (c *compiler) stage(s *Stage, in scope) {
	def := s.Def
	in.stage = s
	s.When = c.condition(def.When, in)
	s.ForEach = c.expression(def.ForEach, in, asItems)
	if s.ForEach != nil && s.ForEach.typ != nil {
		s.item = s.ForEach.typ.Elem
	}
	s.Settings = object(
		Field{"retries", c.value(def.Retries, in, asCount)},
		Field{"concurrency", c.value(def.Concurrency, in, asPositive)},
		Field{"required", c.value(def.WorkersRequired, in, asPositive)},
		Field{"parallel", c.value(def.Parallel, in, asBool)},
		Field{"artifact", c.value(def.Artifact, in, asFileName)},
	)
	if required := SettingsOf(s.Settings.known()).Required; s.ForEach == nil && required > len(def.Agents) {
		c.problems.Errorf(def.WorkersRequired.Pos, "workers_required is %d, but the stage has %d agents", required, len(def.Agents))
	}

	inStep := in
	inStep.item = s.ForEach != nil
	s.Steps = c.work(s, inStep)
	s.Work = len(s.Steps)
	inGate := inStep
	inGate.own, inGate.ownWork = true, true
	for _, use := range def.Gates {
		s.Steps = append(s.Steps, c.gate(use, inGate))
	}
	c.limit(s, inStep)

	in.own = true
	for _, r := range s.Rules() {
		r.When = c.condition(r.Def.When, in)
		r.MaxPasses = c.value(r.Def.MaxPasses, in, asPositive)
	}
	in.workflow.noteEffects(s)
}

// known returns the constant fields of a map.
func (t *Template) known() map[string]any {
	if t == nil {
		return nil
	}
	fields := map[string]any{}
	for _, f := range t.fields {
		if f.Value.Constant() {
			fields[f.Key] = f.Value.constant
		}
	}
	return fields
}

// limit gives each step of a stage its time limits.
func (c *compiler) limit(s *Stage, in scope) {
	timeout, idle := c.value(s.Def.Timeout, in, asLimit), c.value(s.Def.IdleTimeout, in, asLimit)
	byDefault := c.value(in.workflow.Def.PhaseTimeoutMs, scope{params: in.params}, asPositive)
	for _, step := range s.Steps {
		switch {
		case step.IsProcess():
			step.Limits = object(Field{InTimeout, cmp.Or(timeout, byDefault)}, Field{inIdleTimeout, idle})
		case !step.IsPure():
			step.Limits = object(Field{InTimeout, timeout})
		}
	}
}

func (c *compiler) work(s *Stage, in scope) []*Step {
	def := s.Def
	var step *Step
	switch def.Kind {
	case definitions.Agents:
		return c.agents(s, in)
	case definitions.Run:
		step = &Step{Kind: Run, Script: c.script(def.Run), Inputs: object(
			c.env(def.Env, in), Field{inStdin, c.value(def.Stdin, in, asText)}, Field{inDir, c.value(def.Dir, in, asText)})}
	case definitions.Set:
		values := c.entries(def.Set, in, nil)
		if s.Schema == nil {
			s.output = loosen(values.typ)
		}
		step = &Step{Kind: Set, Inputs: object(Field{InValue, values})}
	case definitions.Ask:
		step = &Step{Kind: Ask, Inputs: object(Field{InPrompt, c.value(def.Ask, in, asText)}, Field{inChoices, c.value(def.Choices, in, asChoices)})}
	case definitions.Wait:
		step = &Step{Kind: Wait, Inputs: object(Field{InWait, c.value(def.Wait, in, asWait)})}
	case definitions.Call:
		step = c.call(s, in)
		step.Inputs = object(Field{InMayEdit, c.value(def.MayEdit, in, asGlobs)}, Field{InMayAdd, c.value(def.MayAdd, in, asGlobs)})
	default:
		return nil
	}
	return []*Step{step}
}

// loosen forgets that a field holds nil: that says nothing of what it stands for.
func loosen(t *expression.Type) *expression.Type {
	for key, field := range t.Fields {
		if field != nil && field.Kind == expression.Nil {
			t.Fields[key] = nil
		}
	}
	return t
}

func (c *compiler) env(entries []definitions.Entry, in scope) Field {
	if len(entries) == 0 {
		return Field{}
	}
	return Field{inEnv, c.entries(entries, in, asText)}
}

func (c *compiler) call(s *Stage, in scope) *Step {
	name := s.Def.Workflow
	step := &Step{Kind: Call, Name: name.Value, Callee: c.callee(name)}
	step.With = c.entries(s.Def.With, in, nil)
	if callee := step.Callee; callee != nil {
		step.Params = callee.Def.Params
		c.checkArguments(step, s.Def.With, name.Pos)
		in.workflow.depth = max(in.workflow.depth, callee.depth+1)
		if s.Schema == nil {
			s.output = callee.outputsType()
		}
	}
	return step
}

// checkArguments holds a step's With against its Params.
func (c *compiler) checkArguments(step *Step, with []definitions.Entry, pos definitions.Pos) {
	var names []string
	for _, p := range step.Params {
		names = append(names, p.Name.Value)
		given := slices.ContainsFunc(with, func(e definitions.Entry) bool { return Key(e.Key.Value) == p.Key() })
		if p.Required && !given {
			c.problems.Errorf(pos, "%q needs the param %q; give it under with", step.Name, p.Name.Value)
		}
	}
	for i, e := range with {
		at := slices.IndexFunc(step.Params, func(p *definitions.Param) bool { return p.Key() == Key(e.Key.Value) })
		if at < 0 {
			c.problems.Errorf(e.Key.Pos, "%q has no param %q%s", step.Name, e.Key.Value, suggest.Hint(e.Key.Value, names))
			continue
		}
		p, arg := step.Params[at], step.With.fields[i].Value
		want := paramType(p)
		if want.Kind == expression.Int {
			want.Kind = expression.Number // a whole one is an int
		}
		if arg.Constant() && arg.constant != nil {
			if err := p.Check(arg.constant); err != nil {
				c.problems.Errorf(arg.pos, "%v", err)
			}
		} else if !arg.Constant() && want.Kind != expression.Any && !arg.typ.Fits(want.Kind) {
			c.problems.Errorf(arg.pos, "the param %q takes %s, and this is %s", p.Name.Value, paramType(p), arg.typ)
		}
	}
}
