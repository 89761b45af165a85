package plan

import (
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// A Budget limits what a run may spend, with all that it calls. A zero field sets no limit.
type Budget struct {
	USD    float64
	Tokens int
	Time   time.Duration
}

var asDollars = &form{name: "an amount above 0", kind: expression.Number, convert: func(data any) (any, error) {
	amount, _ := data.(float64)
	if whole, ok := data.(int); ok {
		amount = float64(whole)
	}
	return when(amount > 0, amount)
}}

func (c *compiler) budget(def *definitions.Budget, in scope) *Template {
	if def == nil {
		return nil
	}
	return object(Field{"usd", c.value(def.USD, in, asDollars)}, Field{"tokens", c.value(def.Tokens, in, asPositive)}, Field{"time", c.value(def.Time, in, asLimit)})
}

// BudgetFor returns the budget that a workflow declares, given its params.
func (w *Workflow) BudgetFor(params map[string]any) (b Budget, err error) {
	data, err := w.budget.Eval(ParamScope(params))
	fields, _ := data.(map[string]any)
	b.USD, _ = fields["usd"].(float64)
	b.Tokens, _ = fields["tokens"].(int)
	b.Time = millisOf(fields["time"])
	return b, err
}

// ParamScope is the scope of what may read only the params.
func ParamScope(params map[string]any) Scope {
	return func([]expression.Read) (map[string]any, error) { return map[string]any{"params": params}, nil }
}
