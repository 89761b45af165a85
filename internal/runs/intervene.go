package runs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

// Steer sends a message to a running agent, and returns its address once the run's
// process has taken it. Stage is as Address.Within takes it, or "" for the only one.
func (r *Run) Steer(ctx context.Context, stage, message string) (machine.Address, error) {
	return r.intervene(ctx, stage, machine.Event{Kind: machine.Steered, Result: &machine.Result{Failure: machine.Failure{Message: message}}})
}

// Halt is like Steer, but stops any running step. Its stage fails as rejected, with no retry or route.
func (r *Run) Halt(ctx context.Context, stage string) (machine.Address, error) {
	return r.intervene(ctx, stage, machine.Event{Kind: machine.Halted})
}

func (r *Run) intervene(ctx context.Context, stage string, e machine.Event) (_ machine.Address, err error) {
	if e.Address, err = r.runningStep(stage, e.Kind == machine.Steered); err == nil {
		err = r.Request(e)
	}
	for taken := false; err == nil && !taken; {
		live := r.Live()
		err = r.CatchUp(func(seen machine.Event) { taken = taken || seen.Kind == e.Kind && seen.Address == e.Address })
		if step := r.Machine.Locate(e.Address).Step; err != nil || taken {
			break
		} else if !live || step == nil || step.Phase != machine.StepStarted {
			return e.Address, Usage(fmt.Errorf("%s of run %s ended first", e.Address, r.ID))
		}
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return e.Address, err
}

// RunningAgent returns the name and the address of the agent that Steer would reach.
func (r *Run) RunningAgent(stage string) (name string, at machine.Address, err error) {
	if at, err = r.runningStep(stage, true); err == nil {
		place := r.Machine.Locate(at)
		name = r.agentAt(place.Planned(), place.Step.Inputs, r.host.Config)
	}
	return name, at, err
}

// runningStep finds the one step that is meant.
func (r *Run) runningStep(stage string, agent bool) (at machine.Address, err error) {
	var names []string
	live := r.Live()
	for _, place := range r.Machine.Steps(machine.StepStarted) {
		if step := place.Planned(); !live || step.Callee != nil || agent && step.Role == nil {
			continue
		} else if place.At.String() == stage {
			return place.At, nil
		} else if stage == "" || place.At.Within(stage) {
			at, names = place.At, append(names, place.At.String())
		}
	}
	what := "step"
	if agent {
		what = "agent"
	}
	switch {
	case len(names) == 0 && stage == "":
		return at, Usage(fmt.Errorf("run %s has no running %s", r.ID, what))
	case len(names) == 0:
		return at, Usage(fmt.Errorf("run %s has no running %s at %s", r.ID, what, stage))
	case len(names) > 1:
		return at, Usage(fmt.Errorf("name one %s of run %s: %s", what, r.ID, strings.Join(names, ", ")))
	}
	return at, nil
}
