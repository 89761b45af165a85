package runs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/stages"
)

// Check finds the faults of providers and budgets that New refuses a run for, under other settings and more flags.
func (r *Run) Check(c *config.Config, flags ...config.Flag) error {
	params, err := r.Params()
	if err != nil {
		return err
	}
	header := r.Header
	header.Flags = slices.Concat(r.Flags, keptFlags(flags))
	return r.host.checkProviders(r.Machine.Plan, params, c, header)
}

// checkProviders refuses a provider that is misnamed, or cannot be held to a budget.
// To have none at all is no fault until an agent is about to run.
func (h *Host) checkProviders(p *plan.Plan, params map[string]any, c *config.Config, header journal.Header) error {
	budget, err := budgetOf(p, params, c, header)
	if err != nil {
		return err
	}
	given := stages.Params{Env: h.Env, Config: c, Provider: providers(c)}
	if flagged(header.Flags, "provider") {
		if _, _, err := given.Provider(""); err != nil && !errors.Is(err, errNoProvider) {
			return Usage(err)
		}
	}
	for _, agent := range p.Prospects(params, budget) {
		if err := given.Check(agent); err != nil && !errors.Is(err, errNoProvider) {
			return Usage(fmt.Errorf("stage %s: %w", agent.Stage.Name, err))
		}
	}
	return nil
}
