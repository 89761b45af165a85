package runs

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
)

func (r *Run) budget(c *config.Config) (plan.Budget, error) {
	params, err := r.Params()
	if err != nil {
		return plan.Budget{}, err
	}
	return budgetOf(r.Machine.Plan, params, c, r.Header)
}

func budgetOf(p *plan.Plan, params map[string]any, c *config.Config, h journal.Header) (plan.Budget, error) {
	own, err := p.Root.BudgetFor(params)
	b := Budget(own, c, h.Flags)
	if h.FreeCalls {
		b.Given.USD, b.Given.Tokens, b.Given.Time = true, true, true
	}
	return b, Usage(err)
}

// Budget returns the limits on a run of a workflow that has its own. A flag, as
// --name=value, replaces one of those; a limit from the settings holds as well.
func Budget(own plan.Budget, c *config.Config, flags []string) plan.Budget {
	set := plan.Budget{USD: c.Budget.USD, Tokens: c.Budget.Tokens, Time: c.Budget.Time}
	set.Given.USD, set.Given.Tokens, set.Given.Time = flagged(flags, "budget-usd"), flagged(flags, "budget-tokens"), flagged(flags, "budget-time")
	return set.Within(set.Heeded(own))
}

func flagged(flags []string, name string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
}

func watchdog(c config.Watchdog) *engine.Watchdog {
	w := &engine.Watchdog{Warn: c.Warn, Abort: c.Abort, MaxTool: c.MaxTool, Timeout: c.DefaultTimeout, Retries: c.Retries, NoAbort: c.Off || c.AbortOff, NoEscalation: c.EscalationOff}
	if c.Off || c.WarnOff {
		w.Warn = 0
	}
	if c.Hang != nil {
		w.Timeout = *c.Hang
	}
	return w
}
