package stages

import (
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/provider"
)

// patience is how often a passing fault is waited out before the fallback is used.
const patience = 2

// needsFallback reports whether an outcome on a provider calls for another.
// A once stage is handed over only if the model is known not to have begun.
func needsFallback(t *engine.Task, o engine.Outcome, on provider.Traits) bool {
	switch o.Hold {
	case machine.Login, machine.Quota:
		return !t.Once || on.Tokens && o.Usage.InputTokens == 0
	case machine.Transient, machine.RateLimit:
		return !t.Once && t.Holds[o.Hold] >= patience
	}
	return o.Final
}

// soonerBack reports whether the first choice is the better one to wait for.
func soonerBack(first, second engine.Outcome) bool {
	a, b := absenceOf(first), absenceOf(second)
	return a < b || a == b && (a != untilReset || first.RetryAt.Before(second.RetryAt))
}

// An absence is how long a provider is away. The shorter come first.
type absence int

const (
	present absence = iota
	briefly
	untilReset
	untilResumed
	untilLogin
	forGood
)

func absenceOf(o engine.Outcome) absence {
	switch {
	case o.Final:
		return forGood
	case o.Hold == machine.Login:
		return untilLogin
	case o.Hold == machine.Quota && o.RetryAt.IsZero():
		return untilResumed
	case o.Hold == machine.Quota:
		return untilReset
	case o.Hold == machine.Transient, o.Hold == machine.RateLimit:
		return briefly
	}
	return present
}
