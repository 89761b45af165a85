package plan

import (
	"cmp"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// A Budget limits what a run or a call may spend, with all that it calls. A zero field sets no limit.
type Budget struct {
	USD    float64
	Tokens int
	Time   time.Duration
	// Given marks the limits of a run that a person gave, in place of every workflow's own.
	Given struct{ USD, Tokens, Time bool } `json:",omitzero"`
}

// Within returns the budget, held to another's limits as well.
func (b Budget) Within(other Budget) Budget {
	b.USD, b.Tokens, b.Time = least(b.USD, other.USD), least(b.Tokens, other.Tokens), least(b.Time, other.Time)
	return b
}

func least[T cmp.Ordered](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Heeded returns what holds of a workflow's own budget, in a run that has this one.
func (b Budget) Heeded(own Budget) Budget {
	if b.Given.USD {
		own.USD = 0
	}
	if b.Given.Tokens {
		own.Tokens = 0
	}
	if b.Given.Time {
		own.Time = 0
	}
	return own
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
func (w *Workflow) BudgetFor(params map[string]any) (Budget, error) {
	return w.BudgetIn(ParamScope(params))
}

// BudgetIn is BudgetFor in a scope that may not know them all.
func (w *Workflow) BudgetIn(scope Scope) (b Budget, err error) {
	data, err := w.budget.Eval(scope)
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
