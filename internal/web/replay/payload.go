package replay

import (
	"errors"
	"maps"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// An Event is a Moment with what its step was given and what it gave back.
type Event struct {
	Moment
	Inputs any     `json:"inputs,omitempty"`
	Result *Result `json:"result,omitempty"`
	Error  string  `json:"error,omitempty"`
}

// A Result is the outcome of a step.
type Result struct {
	Reason   machine.Reason `json:"reason,omitempty"`
	Message  string         `json:"message,omitempty"`
	Text     string         `json:"text,omitempty" jsonschema:"left out where it is just the output"`
	Output   any            `json:"output,omitempty"`
	ExitCode *int           `json:"exitCode,omitempty"`
	Reverted []string       `json:"reverted,omitempty" jsonschema:"protected files that were put back"`
}

// Events passes on every event so far.
func (r *Reel) Events(emit func(Event) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.catchUp(); err != nil {
		return err
	}
	for i, e := range r.events {
		inputs, errInputs := r.inputs(e.Inputs)
		result, errResult := r.result(e.Result)
		if err := errors.Join(errInputs, errResult); err != nil {
			return err
		}
		if err := emit(Event{r.moments[i], inputs, result, r.hider().text(e.Error)}); err != nil {
			return err
		}
	}
	return nil
}

// inputs also hides what only they show: a callee's secret params, and a webhook's address.
func (r *Reel) inputs(stored value.Value) (any, error) {
	data, err := r.run.Decode(stored)
	fields, _ := data.(map[string]any)
	if len(fields) == 0 {
		return nil, err
	}
	in, fields := plan.InputsOf(data), maps.Clone(fields)
	for name, param := range in.With {
		in.Env = append(in.Env, name+"="+value.Text(param))
	}
	delete(fields, "url")
	return r.hider().With(in.Env).Data(fields), nil
}

func (r *Reel) result(stored *machine.Result) (*Result, error) {
	if stored == nil {
		return nil, nil
	}
	hide := r.hider()
	text, errText := r.run.Decode(stored.Text)
	output, errOutput := r.run.Decode(stored.Output)
	result := &Result{stored.Reason, hide.text(stored.Message), hide.text(value.Text(text)), nil, stored.ExitCode, hide.texts(stored.Reverted)}
	if plain, ok := output.(string); ok {
		result.Output = hide.text(plain)
	} else {
		result.Output = hide.Data(output)
	}
	if result.Text == result.Output {
		result.Text = ""
	}
	return result, errors.Join(errText, errOutput)
}
