package rehearse

import (
	"slices"
	"sync"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/internal/suggest"
)

// A subject is what a stub describes.
type subject struct {
	stage *plan.Stage
	step  *plan.Step
	whole bool // it is the stage, whose first effect step is, and not one of its agents or gates
}

func (c *checker) stub(s *stub, of subject) {
	before := len(c.Problems)
	for _, key := range s.Keys {
		if needed := of.lacks(key.Value, s); needed != "" {
			c.Errorf(key.Pos, "%q does nothing in this stub of %q; it is for %s", key.Value, of.stage.Name, needed)
		}
	}
	if len(c.Problems) > before {
		return
	}
	for _, inner := range slices.Concat(s.Items, s.Attempts) {
		c.stub(inner, of)
	}
	c.parts(s.Agents, "agent", of.stage, of.stage.Steps[:of.stage.Work])
	c.parts(s.Gates, "run or judge gate", of.stage, stubbedGates(of.stage))
	c.stubs(s.Stubs, of.step.Callee)
	if s.Output != nil {
		c.stubOutput(s.Output, of)
	}
}

// lacks names what a key is for, if that is not this subject.
func (of subject) lacks(key string, s *stub) string {
	step, hasGates := of.step, len(stubbedGates(of.stage)) > 0
	unless := func(fits bool, needed string) string {
		if fits {
			return ""
		}
		return needed
	}
	if s.Stubs != nil && step.Kind == plan.Call && slices.Contains(wholeCallKeys, key) {
		return `a call that is stubbed whole, without "stubs"`
	}
	switch key {
	case "items":
		return unless(of.stage.ForEach != nil, "a stage with forEach")
	case "attempts":
		return unless(of.stage.Def.Retries != nil || step.Kind == plan.Webhook, "a stage with retries")
	case "agents":
		return unless(of.whole && step.Kind == plan.Agent, "a whole stage with agents")
	case "gates":
		return unless(of.whole && hasGates, "a whole stage with run or judge gates")
	case "stubs":
		return unless(step.Kind == plan.Call, "a call of a workflow")
	case "choice", "comment":
		return unless(step.Kind == plan.Ask, "a question")
	case "waiting":
		return unless(step.Kind == plan.Ask || step.IsProcess() || step.AwaitsReview(), "a question, a review, an agent or a command")
	case "exitCode":
		return unless(step.IsProcess() || blamesGate(*s, of.stage), "an agent or a command")
	case "changed":
		return unless(step.IsProcess() || step.Kind == plan.Call, "an agent, a command or a call")
	case "reverted", "costUsd":
		return unless(step.Role != nil || step.Kind == plan.Call, "an agent or a call")
	case "output":
		ofWork := !step.IsGate() && step.Kind != plan.Wait && step.Kind != plan.Webhook
		return unless(ofWork || of.whole && of.stage.Work == 0 && s.Gates == nil, `work that has an output, or in place of "gates"`)
	case "reason":
		return unless(machine.Reason(s.Reason) != machine.ReasonGate || step.IsGate() || step.Kind == plan.Call || of.whole && hasGates, "a run or judge gate")
	}
	return ""
}

var wholeCallKeys = []string{"ok", "reason", "exitCode", "final", "text", "output", "changed", "reverted", "costUsd"}

func (c *checker) parts(listed parts, what string, stage *plan.Stage, steps []*plan.Step) {
	var names []string
	for _, step := range steps {
		names = append(names, step.Name)
	}
	for i, p := range listed {
		if p.Name.Value != "" {
			i = slices.Index(names, p.Name.Value)
		}
		switch {
		case i < 0:
			c.Errorf(p.Name.Pos, "%q has no %s %q%s", stage.Name, what, p.Name.Value, suggest.Hint(p.Name.Value, names))
		case i >= len(steps):
			c.Errorf(p.Value.Pos, "%q has no %s left for this stub", stage.Name, what)
		default:
			c.stub(p.Value, subject{stage: stage, step: steps[i]})
		}
	}
}

var gatesShape = sync.OnceValue(func() *schema.Schema {
	s, _ := schema.Compile([]any{map[string]any{"name": "string", "ok": "bool?", "text": "string?"}})
	return s
})

// stubOutput checks the outputs whose shape is fleet's own. A stage's schema is applied as the case runs.
func (c *checker) stubOutput(output *definitions.Value, of subject) {
	switch kind := of.step.Kind; {
	case of.step.IsGate():
		if err := gatesShape().Validate(output.Data()); err != nil {
			c.Errorf(output.Pos, "the output of gates is a list of {name, ok, text}: %v", err)
			return
		}
		for _, entry := range output.List {
			c.onlyKeys(entry, "name", "ok", "text")
		}
		c.parts(gatesInOutput(output), "run or judge gate", of.stage, stubbedGates(of.stage))
	case kind == plan.Intake || kind == plan.GitHub || kind == plan.Tasks:
		c.shape(output, of.stage.WorkOutput())
	case kind != plan.Ask && kind != plan.Call:
	case !output.IsMap:
		c.Errorf(output.Pos, "the output of %q is a map", of.stage.Name)
	case kind == plan.Ask:
		c.onlyKeys(output, "choice", "comment")
	default:
		for _, e := range output.Map {
			c.output(of.step.Callee, e.Key)
		}
	}
}

func (c *checker) onlyKeys(v *definitions.Value, known ...string) {
	for _, e := range v.Map {
		if !slices.Contains(known, e.Key.Value) {
			c.Errorf(e.Key.Pos, "unknown key %q in this output%s", e.Key.Value, suggest.Hint(e.Key.Value, known))
		}
	}
}
