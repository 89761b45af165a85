package dispatch

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/runs"
)

// Steered says where a message went.
type Steered struct {
	Agent   string `json:"agent"`
	Run     string `json:"run,omitempty"`
	Stage   string `json:"stage,omitempty"`
	Session string `json:"session,omitempty" jsonschema:"of a gateway"`
	Reply   string `json:"reply,omitempty" jsonschema:"of a gateway"`
}

// A Send delivers a message. Saying hears a gateway's reply as it comes.
type Send func(ctx context.Context, saying func(string)) (Steered, error)

// Steer finds the one agent that is meant, applies the constitution, and returns what sends the message.
func (t *Target) Steer(message string) (Send, error) {
	if strings.TrimSpace(message) == "" {
		return nil, runs.Usage(fmt.Errorf("the message for %s is empty", t.Name))
	} else if t.Gateway != nil {
		message, err := policy.Of(t.host.Config).Apply(policy.Steer, t.Name, policy.Steer, message)
		return func(ctx context.Context, saying func(string)) (Steered, error) {
			return t.steerGateway(ctx, message, saying)
		}, err
	}
	step, err := t.onlyStep()
	if err != nil {
		return nil, err
	}
	r, err := t.host.Load(step.Run)
	if err != nil {
		return nil, err
	}
	agent, at, err := r.RunningAgent(step.Stage)
	if err == nil {
		message, err = policy.Of(t.host.Config).Apply(policy.Steer, agent, policy.Steer, message)
	}
	return func(ctx context.Context, _ func(string)) (Steered, error) {
		_, err := r.Steer(ctx, at.String(), message)
		return Steered{Agent: agent, Run: r.ID, Stage: at.String()}, err
	}, err
}

func (t *Target) onlyStep() (Step, error) {
	steps, err := t.Steps()
	switch {
	case err != nil:
		return Step{}, err
	case len(steps) == 0:
		return Step{}, runs.Usage(fmt.Errorf("%s is not at work in this project", t.Name))
	case len(steps) > 1:
		var ways []string
		for _, s := range steps {
			ways = append(ways, fmt.Sprintf("%s --stage '%s'", s.Run, s.Stage))
		}
		return Step{}, runs.Usage(fmt.Errorf("%s is at work more than once; in its place name one of:\n  %s", t.Name, strings.Join(ways, "\n  ")))
	}
	return steps[0], nil
}

// steerGateway needs no run. The message counts against the agent's latest pending work once it is answered.
func (t *Target) steerGateway(ctx context.Context, message string, saying func(string)) (Steered, error) {
	done := Steered{Agent: t.Name, Session: t.Gateway.Session()}
	pending, err := t.Work(isPending)
	if err != nil {
		return done, err
	}
	reply, err := t.Gateway.Send(ctx, message, saying)
	if done.Reply = t.host.Redactor.String(reply); err != nil || len(pending) == 0 {
		return done, err
	}
	latest := pending[len(pending)-1]
	done.Run, done.Stage = latest.Run, latest.Latest
	store, err := t.host.Store()
	if err == nil {
		err = store.CountSteer(latest.Run, latest.Step)
	}
	if err == nil && latest.Kind == journal.Dispatched {
		_ = t.host.LogTask(latest.Run) // the task itself reports a log that cannot be written
	}
	return done, err
}
