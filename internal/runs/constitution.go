package runs

import (
	"cmp"
	"fmt"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/provider/openclaw"
)

// checkAgents refuses a plan that would give a gateway limits which it cannot be
// held to, or that a required constitution does not cover. What is not known yet is
// refused when its step starts. A dispatched task has a scope of its own.
func (h *Host) checkAgents(p *plan.Plan, dispatched bool) error {
	c := h.Config
	if len(c.Ops.Standing()) == 0 && !c.Ops.Constitution.Required {
		return nil
	}
	for stage, step := range Steps(p) {
		if step.Role == nil {
			continue
		}
		in, known := step.KnownChoice()
		if gateway, is := gatewayNamed(c, cmp.Or(in.Provider, step.Role.Provider, c.Provider)); is && known {
			if err := openclaw.Admit(gateway.Name, step.Role.Profile); err != nil {
				return policy.Refusal(fmt.Sprintf("stage %s: %v", stage.Name, err))
			}
		}
		if known && !dispatched && step.Kind == plan.Agent {
			if _, err := policy.Of(c).System(agentName(c, step, in), ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckAgents returns why the settings would refuse the agents of a workflow's plan.
func (h *Host) CheckAgents(p *plan.Plan) error { return h.checkAgents(p, false) }

// SystemPrompt returns what a step's agent is told, with the constitution if that covers it.
func SystemPrompt(c *config.Config, step *plan.Step, in plan.Inputs) (string, error) {
	if step.Kind != plan.Agent {
		return step.Role.System, nil
	}
	return policy.Of(c).System(agentName(c, step, in), step.Role.System)
}

// systemPrompt gives the agents of stages the constitution.
func (r *Run) systemPrompt(c *config.Config) func(*engine.Task) (string, error) {
	return func(t *engine.Task) (string, error) {
		if r.Dispatch != nil {
			return t.Step.Role.System, nil
		}
		return SystemPrompt(c, t.Step, t.Inputs)
	}
}
