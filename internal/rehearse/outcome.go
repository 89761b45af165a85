package rehearse

import (
	"cmp"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// outcome turns a stub into what the real step would have given.
func (r *rehearsal) outcome(s stub, t *engine.Task) engine.Outcome {
	step := t.Step
	switch {
	case s.Waiting && step.Kind == plan.Ask:
		return engine.Outcome{Hold: machine.Question}
	case s.Waiting && step.AwaitsReview():
		return engine.Outcome{Hold: machine.Review}
	case s.Waiting:
		return engine.Outcome{Hold: machine.Quota}
	case s.Changed == nil && changesTree(step), s.Changed != nil && *s.Changed:
		r.changes++
	}
	o := engine.Outcome{Reverted: s.Reverted}
	if s.Fails() {
		o.Failure = machine.Failure{Reason: cmp.Or(machine.Reason(s.Reason), usualReason(step)), Message: "its stub fails it", Final: s.Final}
	}
	o.ExitCode = cmp.Or(s.ExitCode, usualExitCode(step, o.Reason))
	if s.Text != nil {
		o.Text = *s.Text
	}
	if s.CostUSD != nil {
		o.Usage.CostUSD = *s.CostUSD
	}
	if step.Role != nil {
		o.Usage.AgentCalls, o.Session = 1, "stub"
	}
	switch step.Kind {
	case plan.Agent, plan.Run:
		return r.withReply(o, s, t)
	case plan.Intake, plan.GitHub, plan.Tasks:
		o.Output = resource(s, t.Stage, o.OK())
	case plan.Ask:
		return r.withAnswer(o, s, t)
	case plan.Call:
		given, _ := s.Output.Data().(map[string]any)
		outputs := map[string]any{}
		for _, f := range step.Callee.Outputs {
			outputs[f.Key] = given[f.Key]
		}
		o.Output = outputs
	}
	if step.IsGate() && o.Text == nil {
		o.Text = ""
	}
	return o
}

// changesTree reports whether a step is taken to change the tree unless its stub says otherwise.
func changesTree(step *plan.Step) bool {
	return step.Role != nil && step.Role.Profile.CanWrite || step.Callee != nil && step.Callee.Writes
}

func usualReason(step *plan.Step) machine.Reason {
	switch {
	case step.IsGate():
		return machine.ReasonGate
	case step.IsProcess():
		return machine.ReasonExit
	case step.Kind == plan.Ask:
		return machine.ReasonRejected
	}
	return machine.ReasonError
}

func usualExitCode(step *plan.Step, reason machine.Reason) *int {
	isScript := step.Kind == plan.Run || step.Kind == plan.RunGate
	switch {
	case reason == machine.ReasonExit, isScript && reason == machine.ReasonGate:
		return new(1)
	case isScript && (reason == "" || reason == machine.ReasonInvalidOutput):
		return new(0)
	}
	return nil
}

// withReply gives an agent or a command its output, read from its text unless the stub has one.
func (r *rehearsal) withReply(o engine.Outcome, s stub, t *engine.Task) engine.Outcome {
	schema, text, isAgent := t.Stage.Schema, value.Text(o.Text), t.Step.Kind == plan.Agent
	pos := s.Pos
	var err error
	switch {
	case s.Output != nil && schema == nil:
		o.Output = value.Text(s.Output.Data())
	case s.Output != nil:
		o.Output, pos = s.Output.Data(), s.Output.Pos
		err = schema.Validate(o.Output)
	case isAgent && !o.OK():
	case isAgent && schema == nil:
		o.Output = text
	case isAgent:
		o.Output, err = schema.Parse(text)
	case schema == nil:
		o.Output = strings.TrimRight(text, "\n")
	default:
		o.Output, err = schema.ParseExact(strings.TrimRight(text, "\n"))
	}
	if err == nil {
		return o
	}
	o.Output, o.Text = nil, cmp.Or(text, value.Text(o.Output))
	switch invalid := machine.ReasonInvalidOutput; {
	case !o.OK() && (s.Output == nil || o.Reason == invalid):
	case o.OK() && machine.Reason(r.Case.Expect.Reason.Value) == invalid:
		o.Failure = machine.Failure{Reason: invalid, Message: err.Error()}
	case s.Output == nil && s.Text == nil:
		return r.abort(pos, "the stub of %s needs an output, since the stage has a schema: %s", t.At, schema.JSON())
	default:
		return r.abort(pos, `the stub of %s does not meet the stage's schema: %v; if that is meant, add "reason: invalid-output"`, t.At, err)
	}
	return o
}

// withAnswer approves or rejects a question as a person would.
func (r *rehearsal) withAnswer(o engine.Outcome, s stub, t *engine.Task) engine.Outcome {
	given, _ := s.Output.Data().(map[string]any)
	choice, comment := cmp.Or(s.Choice, value.Text(given["choice"])), cmp.Or(s.Comment, value.Text(given["comment"]))
	question := engine.Wait{At: t.At, Hold: machine.Question, Choices: t.Inputs.Choices}
	answer, err := question.Reject(comment), error(nil)
	if o.OK() {
		answer, err = question.Approve(choice, comment)
	} else if o.Reason != machine.ReasonRejected {
		return o
	}
	if err == nil {
		o.Output, err = r.decode(answer.Result.Output)
	}
	if err == nil && o.Text == nil {
		o.Text, err = r.decode(answer.Result.Text)
	}
	if err != nil {
		return r.abort(s.Pos, "%v", err)
	}
	return o
}
