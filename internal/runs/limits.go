package runs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
)

// budget returns the run's limits. A flag replaces the workflow's own; a limit
// from the settings and the workflow's both hold.
func (r *Run) budget(c *config.Config) (plan.Budget, error) {
	params, err := r.Params()
	if err != nil {
		return plan.Budget{}, err
	}
	own, err := r.Machine.Plan.Root.BudgetFor(params)
	return plan.Budget{
		USD:    limit(own.USD, c.Budget.USD, r.flagged("budget-usd")),
		Tokens: limit(own.Tokens, c.Budget.Tokens, r.flagged("budget-tokens")),
		Time:   limit(own.Time, c.Budget.Time, r.flagged("budget-time")),
	}, Usage(err)
}

func (r *Run) flagged(name string) bool {
	return slices.ContainsFunc(r.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
}

func limit[T cmp.Ordered](own, set T, replace bool) T {
	if replace {
		return set
	}
	return min(cmp.Or(own, set), cmp.Or(set, own))
}

func watchdog(c config.Watchdog) *engine.Watchdog {
	w := &engine.Watchdog{Warn: c.Warn, Abort: c.Abort, MaxTool: c.MaxTool, Timeout: c.DefaultTimeout, NoAbort: c.Off || c.AbortOff, NoEscalation: c.EscalationOff}
	if c.Off || c.WarnOff {
		w.Warn = 0
	}
	if c.Hang != nil {
		w.Timeout = *c.Hang
	}
	return w
}
