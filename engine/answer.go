package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/suggest"
)

// A Wait is a step that is held.
type Wait struct {
	At      machine.Address
	Hold    machine.Hold
	Message string // the question, or why it is held
	Choices []string
}

// Waits lists what a run is waiting for.
func Waits(m *machine.Machine, blobs value.Blobs) ([]Wait, error) {
	e := evaluator{m: m, values: value.Decoder{Blobs: blobs}}
	var waits []Wait
	for _, place := range m.Steps(machine.StepHeld) {
		w := Wait{At: place.At, Hold: place.Step.Hold, Message: place.Step.Result.Message}
		switch w.Hold {
		case machine.Uncertain:
			w.Message = "it is not safe to repeat, and was cut short with its outcome unknown"
		case machine.Question:
			data, _, err := e.inputs(place)
			if err != nil {
				return nil, err
			}
			in := plan.InputsOf(data)
			w.Message, w.Choices = in.Prompt, in.Choices
		}
		waits = append(waits, w)
	}
	return waits, nil
}

// Approve returns the event that answers a question, or lets a step be repeated.
func (w Wait) Approve(choice, comment string) (machine.Event, error) {
	if len(w.Choices) == 1 {
		choice = cmp.Or(choice, w.Choices[0])
	}
	switch list := strings.Join(w.Choices, ", "); {
	case len(w.Choices) == 0 && choice != "":
		return machine.Event{}, fmt.Errorf("%s offers no choices", w.At)
	case len(w.Choices) > 0 && choice == "":
		return machine.Event{}, fmt.Errorf("%s needs a choice, one of: %s", w.At, list)
	case len(w.Choices) > 0 && !slices.Contains(w.Choices, choice):
		return machine.Event{}, fmt.Errorf("%q is not among the choices (%s)%s", choice, list, suggest.Hint(choice, w.Choices))
	case w.Hold == machine.Uncertain:
		return machine.Event{Kind: machine.Released, Address: w.At}, nil
	}
	return w.finished(machine.Failure{}, choice, comment), nil
}

// Reject returns the event that fails the step.
func (w Wait) Reject(comment string) machine.Event {
	return w.finished(machine.Failure{Reason: machine.ReasonRejected, Message: cmp.Or(comment, "a person rejected it")}, "", comment)
}

func (w Wait) finished(failure machine.Failure, choice, comment string) machine.Event {
	result := &machine.Result{Failure: failure, Text: value.Of(strings.TrimSpace(choice + "\n" + comment))}
	if w.Hold == machine.Question {
		result.Output = value.Of(map[string]any{"choice": choice, "comment": comment})
	}
	return machine.Event{Kind: machine.Finished, Address: w.At, Result: result}
}
