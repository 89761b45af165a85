package stages

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/provider"
)

// A choice is the provider and the model that an agent runs on.
type choice struct {
	provider.Provider
	name, model string
}

func (c choice) String() string { return strings.TrimSuffix(c.name+":"+c.model, ":") }

// choices returns what an agent runs on, and then its fallback if it has one.
// The stage wins over the role, and that over the settings.
func (p *Params) choices(role *plan.Role, in plan.Inputs) ([]choice, error) {
	var first choice
	var err error
	if first.Provider, first.name, err = p.Provider(cmp.Or(in.Provider, role.Provider)); err != nil {
		return nil, err
	}
	entry := p.Config.Providers[first.name]
	// The model in the settings is one of the default provider's.
	var byDefault string
	if _, usual, _ := p.Provider(""); usual == first.name {
		byDefault = p.Config.WorkerModel(role.AgentType)
	}
	first.model = cmp.Or(in.Model, role.Model, byDefault, entry.Model)

	fallback := cmp.Or(in.Fallback, role.Fallback, entry.Fallback, p.Config.Fallback)
	if fallback == "" {
		return []choice{first}, nil
	}
	name, model, explicit := strings.Cut(fallback, ":")
	var second choice
	if second.Provider, second.name, err = p.Provider(cmp.Or(name, first.name)); err != nil && explicit {
		return nil, fmt.Errorf("fallback: %w", err)
	} else if err != nil {
		second, model = first, fallback // a bare word that names no provider is a model
	}
	if second.model = cmp.Or(model, p.Config.Providers[second.name].Model); second.String() == first.String() {
		return []choice{first}, nil
	}
	return []choice{first, second}, nil
}

// Lane names the provider that a task calls, for engine.Params.
func (p *Params) Lane(t *engine.Task) (name string) {
	if role := t.Step.Role; role != nil {
		_, name, _ = p.Provider(cmp.Or(t.Inputs.Provider, role.Provider))
	}
	return name
}

// Check refuses an agent whose provider or fallback does not exist, or could overrun a budget unseen.
func (p *Params) Check(a plan.Prospect) error {
	choices, err := p.choices(a.Role, a.Choice)
	if err != nil {
		return err
	}
	return p.enforceable(choices, a.Budget)
}

func (p *Params) enforceable(choices []choice, b plan.Budget) error {
	for _, c := range choices {
		switch traits := c.Traits(p.Env); {
		case b.USD > 0 && !traits.Cost:
			return fmt.Errorf("a budget in dollars cannot be enforced, as the provider %q reports no cost; limit tokens or time instead, and lift it with --budget-usd 0", c.name)
		case b.Tokens > 0 && !traits.Tokens:
			return fmt.Errorf("a budget of tokens cannot be enforced, as the provider %q reports none; limit time instead, and lift it with --budget-tokens 0", c.name)
		}
	}
	return nil
}
