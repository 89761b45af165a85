package plan

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/definitions"
)

func (c *compiler) stage(s *Stage, in scope) {
	def := s.Def
	in.stage = s
	s.When = c.condition(def.When, in)
	in.guarded = s.When != nil
	s.ForEach = c.expression(def.ForEach, in, asItems)
	if s.ForEach != nil && s.ForEach.typ != nil {
		s.item = s.ForEach.typ.Elem
	}
	c.settings(s, in)

	inStep := in
	inStep.item = s.ForEach != nil
	s.Steps = c.work(s, inStep)
	s.Work = len(s.Steps)
	inGate := inStep
	inGate.own = ownWork
	for _, use := range def.Gates {
		if use.Named != nil {
			s.Steps = append(s.Steps, c.namedGates(use, inGate)...)
		} else {
			step := c.gate(use, inGate)
			step.Inline, s.Steps = use.Inline, append(s.Steps, step)
		}
	}
	c.limit(s, inStep)
	c.tentative(s)

	in.own, in.guarded = ownVisit, true
	for _, r := range s.Rules() {
		r.When = c.condition(r.Def.When, in)
		r.MaxPasses = c.value(r.Def.MaxPasses, in, asPositive)
		r.MaxIdle = c.value(r.Def.MaxIdle, in, asPositive)
	}
	in.workflow.noteEffects(s)
	in.workflow.noteFork(s)
}

func (c *compiler) settings(s *Stage, in scope) {
	def := s.Def
	required := c.value(def.WorkersRequired, in, asPositive)
	s.Settings = object(
		Field{"retries", c.value(def.Retries, in, asCount)},
		Field{"concurrency", c.value(def.Concurrency, in, asPositive)},
		Field{"required", required},
		Field{"parallel", c.value(def.Parallel, in, asBool)},
		Field{"tentative", c.value(def.Tentative, in, asBool)},
		Field{"artifact", c.value(def.Artifact, in, asFileName)},
	)
	if n, _ := required.known().(int); def.Kind == definitions.Agents && s.ForEach == nil && !s.flawed && n > len(def.Agents) {
		c.predict(required.pos, "workers_required is %d, more than the stage has agents; it can be at most %d", n, len(def.Agents))
	}
}

// limit gives each step of a stage its time limits.
func (c *compiler) limit(s *Stage, in scope) {
	timeout, idle := c.value(s.Def.Timeout, in, asLimit), c.value(s.Def.IdleTimeout, in, asLimit)
	for _, step := range s.Steps {
		switch {
		case step.IsProcess():
			step.Limits = object(Field{InTimeout, cmp.Or(timeout, in.workflow.timeout)}, Field{inIdleTimeout, idle})
		case step.Kind == Call:
			step.Limits = object(Field{InTimeout, timeout}, Field{InPhaseLimit, in.workflow.timeout})
		case !step.IsPure():
			step.Limits = object(Field{InTimeout, timeout})
		}
	}
	if s.flawed || slices.ContainsFunc(s.Steps, func(step *Step) bool { return step.IsProcess() || step.Kind == missingGate }) {
		return
	}
	if idle != nil && len(s.Def.Gates) > 0 { // without gates, parsing has said so
		c.problems.Warnf(idle.pos, `"idleTimeout" does nothing on a stage with no agent or command; remove it`)
	}
	if timeout != nil && !slices.ContainsFunc(s.Steps, func(step *Step) bool { return !step.IsPure() }) {
		c.problems.Warnf(timeout.pos, `"timeout" does nothing on a stage that only evaluates expressions; remove it`)
	}
}

func (c *compiler) work(s *Stage, in scope) []*Step {
	def := s.Def
	var step *Step
	switch def.Kind {
	case definitions.Agents:
		return c.agents(s, in)
	case definitions.Run:
		step = &Step{Kind: Run, Script: c.script(def.Run, in), Inputs: object(
			c.env(def.Env, in), Field{inStdin, c.value(def.Stdin, in, asText)}, Field{inDir, c.value(def.Dir, in, asText)})}
	case definitions.Set:
		values := c.entries(def.Set, in, nil)
		if s.output != nil {
			s.output = values.typ
		}
		step = &Step{Kind: Set, Inputs: object(Field{InValue, values})}
	case definitions.Ask:
		choices := c.value(def.Choices, in, asChoices)
		known, _ := choices.known().([]any)
		s.output = answerType(known)
		step = &Step{Kind: Ask, Inputs: object(Field{InPrompt, c.value(def.Ask, in, asText)}, Field{inChoices, choices})}
	case definitions.Wait:
		step = &Step{Kind: Wait, Inputs: object(Field{InWait, c.value(def.Wait, in, asWait)})}
	case definitions.Items:
		step = c.intake(s, in)
	case definitions.GitHub:
		step = c.action(def.GitHub, in)
	case definitions.Tasks:
		step = c.tasks(def.Tasks, in)
	case definitions.Call:
		step = c.call(s, in)
		step.Inputs = object(Field{InMayEdit, c.value(def.MayEdit, in, asGlobs)}, Field{InMayAdd, c.value(def.MayAdd, in, asGlobs)})
	default:
		return nil
	}
	return []*Step{step}
}

func (c *compiler) env(entries []definitions.Entry, in scope) Field {
	if len(entries) == 0 {
		return Field{}
	}
	return Field{inEnv, c.entries(entries, in, asText)}
}
