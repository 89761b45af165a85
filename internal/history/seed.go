package history

import (
	"slices"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// A Seed is what a fork takes from the run that it came from, by address. It is
// kept with the fork, and serves again each time that is resumed.
type Seed struct {
	Results map[string]machine.Result `json:"results"`
	// Trees are as its loops measured them, so that reused passes do not look idle.
	Trees map[string]string `json:"trees"`
	// Unsure steps wait for a person's leave before they are repeated.
	Unsure []string `json:"unsure"`
}

// Plant makes a run take the seed's results, whose large values are in its journal.
// That of an intake passes through reclaim.
func (s *Seed) Plant(p *engine.Params, reclaim func(*engine.Task, engine.Outcome) engine.Outcome) {
	blobs := p.Journal
	p.Stub = func(t *engine.Task) (engine.Outcome, bool) {
		if result, ok := s.Results[t.At.String()]; ok && t.Step.Kind == plan.Intake {
			return reclaim(t, outcomeOf(&result, blobs)), true
		} else if ok {
			return outcomeOf(&result, blobs), true
		}
		return engine.Outcome{Hold: machine.Uncertain}, t.Holds[machine.Uncertain] == 0 && slices.Contains(s.Unsure, t.At.String())
	}
	p.StubTree = func(place machine.Place) (string, bool) {
		tree, ok := s.Trees[measureKey(place)]
		return tree, ok
	}
}

// outcomeOf leaves out what was spent, and the conversation, which belongs to another folder and perhaps another model.
func outcomeOf(r *machine.Result, blobs value.Blobs) engine.Outcome {
	o, values := engine.Outcome{Failure: r.Failure, ExitCode: r.ExitCode, Reverted: r.Reverted, Reapply: r.Reapply}, value.Decoder{Blobs: blobs}
	var err error
	if o.Output, err = values.Decode(r.Output); err == nil {
		o.Text, err = values.Decode(r.Text)
	}
	if err != nil {
		return engine.Outcome{Failure: machine.Fault("its earlier result cannot be read: " + err.Error())}
	}
	return o
}

// copyOf returns a result whose large values are in other blobs.
func copyOf(r machine.Result, from, to value.Blobs) (machine.Result, error) {
	for _, v := range []*value.Value{&r.Output, &r.Text} {
		data, err := (&value.Decoder{Blobs: from}).Decode(*v)
		if err == nil && data != nil {
			*v, err = value.Encode(to, data)
		}
		if err != nil {
			return r, err
		}
	}
	return r, nil
}
