package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/fleet/fleet/definitions"
)

func (c *compiler) gate(use definitions.GateUse, in scope) *Step {
	if use.Inline != nil && len(use.Inline.Params) == 0 {
		return c.gateStep(use.Inline, in)
	}
	def := use.Inline
	if def == nil {
		var err error
		if def, err = c.Catalog.Gate(use.Name.Value); !c.found(use.Name, err) {
			return &Step{Kind: CheckGate, Name: use.Name.Value}
		}
		c.use(def.File)
	}
	with := c.entries(use.With, in, nil)
	in.params = def.Params
	step := c.gateStep(def, in)
	step.With, step.Params = with, def.Params
	c.checkArguments(step, use.With, use.Pos)
	return step
}

func (c *compiler) gateStep(def *definitions.Gate, in scope) *Step {
	for _, glob := range def.Protect {
		c.plan.Protect = append(c.plan.Protect, glob.Value)
	}
	step := &Step{}
	var inputs []Field
	switch {
	case def.Run.Pos.File != nil:
		step.Kind, step.Script, step.Name = RunGate, c.script(def.Run), summary(def.Run.Value)
		inputs = []Field{c.env(def.Env, in), {inDir, c.value(def.Dir, in, asText)}}
	case def.Judge.Pos.File != nil:
		step.Kind, step.Role, step.Name = JudgeGate, c.agent(def.Judge, nil), def.Judge.Value
		// A judge that could edit would change what the gates before it passed.
		step.Role.Profile.CanWrite = false
		inputs = []Field{{InPrompt, c.text(def.Rubric, in, asText)}}
		if s := in.stage; s != nil {
			work := "{{ text }}"
			if s.Work == 0 {
				work = "{{ from?.text }}"
			}
			inputs = append(inputs, Field{inWork, c.builtin(work, in)}, Field{inDiff, c.builtin("{{ run.diff }}", in)})
		}
	default:
		step.Kind, step.Name = CheckGate, summary(def.Check.Value)
		inputs = []Field{{InValue, c.condition(def.Check, in)}, {InPrompt, literal(def.Check.Value)}}
	}
	step.Name = cmp.Or(def.Name, step.Name)
	step.Inputs = object(append(inputs, Field{InTimeout, c.value(def.Timeout, in, asLimit)})...)
	return step
}

// summary names an inline gate by the start of what it does.
func summary(source string) string {
	line, rest, _ := strings.Cut(strings.TrimSpace(source), "\n")
	if short := fmt.Sprintf("%.40s", line); short != line || rest != "" {
		return short + "..."
	}
	return line
}

// templateInScript matches braces that mean fleet's data, and not, say, a Go
// template such as {{.Id}} or {{ index .Labels "x" }}.
var templateInScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{\s*((?:[^{}\n]*?[^.\w{}\n$])?(?:params|stages)[.\[][^{}\n]*?|(?:from|run|item)\??[.\[][^{}\n]*?|item|index|visit)\s*\}\}`)
})

// script refuses a template in a script: data must never become code.
func (c *compiler) script(script definitions.Text) string {
	if !c.Unchecked && strings.Contains(script.Value, "{{") {
		for _, at := range templateInScript().FindAllStringSubmatchIndex(script.Value, -1) {
			c.problems.Errorf(script.At(at[0]), `run is not a template; pass the value with env: { VALUE: "{{ %s }}" } and read it as "$VALUE"`, script.Value[at[2]:at[3]])
		}
	}
	return script.Value
}
