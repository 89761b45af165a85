package runs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
)

func (r *Run) budget(c *config.Config) (plan.Budget, error) {
	params, err := r.Params()
	if err != nil {
		return plan.Budget{}, err
	}
	own, err := r.Machine.Plan.Root.BudgetFor(params)
	return Budget(own, c, r.Flags), Usage(err)
}

// Budget returns the limits on a run of a workflow that has its own. A flag, as
// --name=value, replaces one of those; a limit from the settings holds as well.
func Budget(own plan.Budget, c *config.Config, flags []string) plan.Budget {
	flagged := func(name string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
	}
	return plan.Budget{
		USD:    limit(own.USD, c.Budget.USD, flagged("budget-usd")),
		Tokens: limit(own.Tokens, c.Budget.Tokens, flagged("budget-tokens")),
		Time:   limit(own.Time, c.Budget.Time, flagged("budget-time")),
	}
}

func limit[T cmp.Ordered](own, set T, replace bool) T {
	if replace {
		return set
	}
	return min(cmp.Or(own, set), cmp.Or(set, own))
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
