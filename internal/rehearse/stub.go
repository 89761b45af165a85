package rehearse

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

type (
	stub  = definitions.Stub
	parts = []definitions.Named[*stub]
)

// stub answers for a step. It declines only a call whose workflow is to run.
func (r *rehearsal) stub(t *engine.Task) (engine.Outcome, bool) {
	r.notePrompt(t)
	visits := r.called[t.At.Path][plan.Key(t.At.Stage)].Value
	var s stub
	switch {
	case t.Step.Kind == plan.Withdraw:
	case len(visits) > 0 && t.Step.IsGate():
		s = forGate(*nth(visits, t.At.Visit-1), t)
	case len(visits) > 0:
		s = forWork(*nth(visits, t.At.Visit-1), t)
	case t.Step.Kind == plan.Call:
		return engine.Outcome{}, false
	case t.Step.IsWorktree():
	case t.Step.Kind != plan.Wait && t.Step.Kind != plan.Webhook: // they have nothing to report
		return r.abort(r.Case.Name.Pos, "the run reached %s, which has effects and no stub; give it %s", t.At, missingStub(t.At)), true
	}
	if s.Stubs != nil && t.Step.Kind == plan.Call {
		r.called[t.At.String()] = s.Stubs
		return engine.Outcome{}, false
	}
	outcome := r.outcome(s, t)
	if t.Step.Kind == plan.OpenWorktree {
		outcome.Output = engine.Space{Dir: "/worktree", Branch: "fleet/test"}.Output()
	}
	return outcome, true
}

// missingStub shows where the stub of a stage goes.
func missingStub(at machine.Address) string {
	written := "{}"
	for _, name := range slices.Backward(stageNames(at.String())) {
		written = "{ stubs: { " + name + ": [" + written + "] } }"
	}
	return written[len("{ ") : len(written)-len(" }")]
}

// nth returns an entry of a list whose last repeats.
func nth[T any](list []T, i int) T { return list[min(i, len(list)-1)] }

// narrow follows items and attempts down to the stub of one address.
func narrow(s stub, at machine.Address) stub {
	for {
		switch items, attempts := s.Items, s.Attempts; {
		case items != nil:
			s.Items = nil
			s = overlay(s, *nth(items, at.Item-1))
		case attempts != nil:
			s.Attempts = nil
			s = overlay(s, *nth(attempts, at.Attempt-1))
		default:
			return s
		}
	}
}

// overlay gives an inner stub what it leaves unsaid. How it ends is said whole or not at all.
func overlay(outer, inner stub) stub {
	if inner.Stubs != nil {
		outer = stub{Items: outer.Items, Attempts: outer.Attempts, Gates: outer.Gates}
	}
	if !hasVerdict(inner) {
		inner.OK, inner.Reason, inner.ExitCode, inner.Final, inner.Waiting = outer.OK, outer.Reason, outer.ExitCode, outer.Final, outer.Waiting
		if inner.Stubs == nil && inner.Output == nil {
			inner.Stubs = outer.Stubs
		}
	}
	if inner.Text == nil && inner.Output == nil {
		inner.Text, inner.Output = outer.Text, outer.Output
	}
	inner.Choice, inner.Comment = cmp.Or(inner.Choice, outer.Choice), cmp.Or(inner.Comment, outer.Comment)
	inner.Changed, inner.CostUSD = cmp.Or(inner.Changed, outer.Changed), cmp.Or(inner.CostUSD, outer.CostUSD)
	inherit(&inner.Reverted, outer.Reverted)
	inherit(&inner.Items, outer.Items)
	inherit(&inner.Attempts, outer.Attempts)
	inherit(&inner.Agents, outer.Agents)
	inherit(&inner.Gates, outer.Gates)
	return inner
}

func inherit[T any](inner *[]T, outer []T) {
	if *inner == nil {
		*inner = outer
	}
}

func hasVerdict(s stub) bool { return s.OK != nil || s.ExitCode != nil || s.Waiting || s.Fails() }

// forWork returns the stub of an agent, or of a stage's one piece of work.
func forWork(s stub, t *engine.Task) stub {
	s = narrow(s, t.At)
	if blamesGate(s, t.Stage) {
		s.OK, s.Reason, s.ExitCode, s.Final, s.Text = nil, "", nil, false, nil
	}
	if own := part(s.Agents, t.At.Step, t.Step); own != nil {
		s = narrow(overlay(s, *own), t.At)
	}
	return s
}

// forGate returns the stub of one gate. What a stub says of the gates as a whole goes
// to the first that it lists as failing, else to the first that it has no verdict for.
func forGate(s stub, t *engine.Task) stub {
	s = narrow(s, t.At)
	gates, listed := stubbedGates(t.Stage), s.Gates
	var whole stub
	switch {
	case !hasStubbedWork(t.Stage):
		whole = s
		inherit(&listed, gatesInOutput(s.Output))
		whole.Output = nil
	case blamesGate(s, t.Stage):
		whole = stub{Pos: s.Pos, Reason: s.Reason, ExitCode: s.ExitCode, Final: s.Final, Text: s.Text}
	}
	each := make([]stub, len(gates))
	for i, gate := range gates {
		if own := part(listed, i, gate); own != nil {
			each[i] = narrow(*own, t.At)
		}
	}
	meant := slices.IndexFunc(each, func(s stub) bool { return s.Fails() })
	if meant < 0 {
		meant = max(0, slices.IndexFunc(each, func(s stub) bool { return !hasVerdict(s) }))
	}
	each[meant] = overlay(whole, each[meant])
	return each[slices.Index(gates, t.Step)]
}

// part finds a step's stub by its name or, in a list, by its index.
func part(listed parts, index int, step *plan.Step) *stub {
	if len(listed) > 0 && listed[0].Name.Value == "" {
		return nth(listed, index).Value
	}
	for _, named := range listed {
		if named.Name.Value == step.Name {
			return named.Value
		}
	}
	return nil
}

// gatesInOutput reads the output of a stage that has only gates: a list of {name, ok, text}.
func gatesInOutput(output *definitions.Value) (listed parts) {
	entries, _ := output.Data().([]any)
	for i, entry := range entries {
		fields, _ := entry.(map[string]any)
		name := definitions.Text{Value: value.Text(fields["name"]), Pos: output.List[i].Pos}
		s := &stub{Pos: name.Pos, OK: new(fields["ok"] != false), Text: new(value.Text(fields["text"]))}
		listed = append(listed, definitions.Named[*stub]{Name: name, Value: s})
	}
	return listed
}

func blamesGate(s stub, stage *plan.Stage) bool {
	return machine.Reason(s.Reason) == machine.ReasonGate && len(stubbedGates(stage)) > 0
}

func hasStubbedWork(s *plan.Stage) bool { return s.Work > 0 && !s.Steps[0].IsPure() }

func stubbedGates(s *plan.Stage) []*plan.Step {
	return slices.DeleteFunc(slices.Clone(s.Gates()), (*plan.Step).IsPure)
}
