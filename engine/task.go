package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// Bind checks params against a workflow's declarations and requirements, and
// returns them with their defaults filled in.
func Bind(w *plan.Workflow, given map[string]any) (map[string]any, error) {
	params, err := w.Def.Params.Bind(given)
	if err != nil {
		return nil, err
	}
	scope := plan.ParamScope(params)
	for i, r := range w.Require {
		if ok, err := holds(r.Check, scope); err != nil {
			return nil, err
		} else if !ok {
			return nil, unmet(w.Def.Require[i], r, scope)
		}
	}
	return params, nil
}

func unmet(def definitions.Requirement, r plan.Requirement, scope plan.Scope) error {
	if r.Message == nil {
		return fmt.Errorf("the params must meet: %s", def.Check.Value)
	}
	message, err := r.Message.Eval(scope)
	if err != nil {
		return err
	}
	return errors.New(value.Text(message))
}

func (d *driver) task(place machine.Place) (*Task, error) {
	data, varies, err := d.inputs(place)
	if err != nil {
		return nil, err
	}
	space, err := d.space(place)
	if err != nil && place.Planned().Kind != plan.Webhook {
		return nil, err
	}
	feedback, err := d.values.Decode(place.Unit.Feedback)
	t := &Task{
		At: place.At, Stage: place.Plan, Step: place.Planned(), Inputs: plan.InputsOf(data), Space: space, stored: place.Step.Inputs,
		Session: place.Step.Session, Feedback: value.Text(feedback), HasFeedback: len(place.Unit.Feedback) > 0, Reverted: place.Unit.Told, Steers: place.Step.Steers,
		Once: place.Plan.Def.Once || place.Frame.Once, Holds: maps.Clone(place.Step.Holds),
	}
	if err == nil && t.Step.IsProcess() {
		t.calls, err = d.callsOver(place.Frame)
	}
	t.Tentative = place.Stage.Visit.Tentative
	t.Refused = t.Step.Kind == plan.Withdraw && slices.ContainsFunc(place.Unit.Steps, func(s machine.Step) bool { return s.Result != nil && !s.Result.OK() })
	if varies && !t.Step.IsPure() {
		t.stored = d.encode(data)
	}
	return t, err
}

// inputs returns a step's inputs: those that it was first started with, or
// else new ones. It reports whether these are new and may differ next time.
func (e *evaluator) inputs(place machine.Place) (data any, varies bool, err error) {
	if stored := place.Step.Inputs; len(stored) > 0 {
		data, err = e.values.Decode(stored)
		return data, false, err
	}
	step, scope := place.Planned(), e.scope(place, nil)
	inputs := map[string]any{}
	if err := overlay(inputs, step.Limits, scope); err != nil {
		return nil, false, err
	}
	if step.With != nil {
		params, err := arguments(step, scope)
		if err != nil {
			return nil, false, err
		}
		if step.Kind == plan.Call {
			inputs[plan.InWith] = params
		} else {
			scope = e.scope(place, params)
		}
	}
	if err := overlay(inputs, step.Inputs, scope); err != nil {
		return nil, false, err
	}
	if step.IsPure() {
		return inputs, true, nil
	}
	own := len(inputs)
	e.setDeadlines(inputs, step)
	if place.At.Path != "" && !step.KeepsWork() {
		caller, err := e.values.Decode(place.Frame.Inputs)
		if err != nil {
			return nil, false, err
		}
		inherit(inputs, caller, step)
	}
	constant := step.Limits.Constant() && step.Inputs.Constant() && step.Kind != plan.Call && place.At.Path == "" && len(inputs) == own
	return inputs, !constant, nil
}

// overlay adds the fields of a map that are not nil.
func overlay(inputs map[string]any, t *plan.Template, scope plan.Scope) error {
	data, err := t.Eval(scope)
	fields, _ := data.(map[string]any)
	for key, field := range fields {
		if field != nil {
			inputs[key] = field
		}
	}
	return err
}

func arguments(step *plan.Step, scope plan.Scope) (map[string]any, error) {
	given := map[string]any{}
	if err := overlay(given, step.With, scope); err != nil {
		return nil, err
	}
	var err error
	if step.Callee != nil {
		given, err = Bind(step.Callee, given)
	} else {
		given, err = step.Params.Bind(given)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", step.Name, err)
	}
	return given, nil
}

// setDeadlines fixes the instants that must hold across a restart.
func (e *evaluator) setDeadlines(inputs map[string]any, step *plan.Step) {
	now := int(e.wall.now().UnixMilli())
	if wait, ok := inputs[plan.InWait].(int); ok {
		inputs[plan.InUntil] = now + wait
	}
	if limit, ok := inputs[plan.InTimeout].(int); ok && (step.Kind == plan.Ask || step.Kind == plan.Call) {
		inputs[plan.InDeadline] = now + limit
	} else if ok && step.AwaitsReview() {
		inputs[plan.InUntil] = now + limit
	}
}

// inherit hands a call's deadline and default timeout down to its steps, and its allowances to its agents.
func inherit(inputs map[string]any, data any, step *plan.Step) {
	caller, _ := data.(map[string]any)
	if deadline, ok := caller[plan.InDeadline].(int); ok {
		if own, ok := inputs[plan.InDeadline].(int); !ok || deadline < own {
			inputs[plan.InDeadline] = deadline
		}
	}
	switch limit := caller[plan.InPhaseLimit]; {
	case limit == nil:
	case step.IsProcess() && inputs[plan.InTimeout] == nil:
		inputs[plan.InTimeout] = limit
	case step.Kind == plan.Call && inputs[plan.InPhaseLimit] == nil:
		inputs[plan.InPhaseLimit] = limit
	}
	for _, key := range []string{plan.InMayEdit, plan.InMayAdd} {
		if globs, ok := caller[key].([]any); ok && !step.IsGate() {
			own, _ := inputs[key].([]any)
			inputs[key] = slices.Concat(globs, own)
		}
	}
}
