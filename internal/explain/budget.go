package explain

import (
	"fmt"
	"time"

	"github.com/fleet/fleet/engine/plan"
)

// A Budget is what a run may spend before it waits. A zero field sets no limit.
type Budget struct {
	USD          float64 `json:"usd,omitempty"`
	Tokens       int     `json:"tokens,omitempty"`
	Milliseconds int64   `json:"milliseconds,omitempty"`
	// Partial says that the workflow's own may rest on a required param that was not given.
	Partial bool `json:"partial,omitempty"`
}

// budgetOf returns nil if there is no limit.
func (q Request) budgetOf(w *plan.Workflow) *Budget {
	known := bind(w.Def.Params, q.Params, nil)
	own, err := w.BudgetFor(known)
	limits := q.Budget(own)
	b := Budget{limits.USD, limits.Tokens, limits.Time.Milliseconds(), err != nil || w.Def.Budget != nil && len(known) < len(w.Def.Params)}
	if b == (Budget{}) {
		return nil
	}
	return &b
}

func (b *Budget) lines() (lines []string) {
	if b.USD > 0 {
		lines = append(lines, fmt.Sprint("$", b.USD))
	}
	if b.Tokens > 0 {
		lines = append(lines, fmt.Sprint(b.Tokens, " tokens"))
	}
	if b.Milliseconds > 0 {
		lines = append(lines, fmt.Sprint(time.Duration(b.Milliseconds)*time.Millisecond, " of work"))
	}
	if b.Partial {
		lines = append(lines, "and any limit that rests on a param not given")
	}
	return lines
}
