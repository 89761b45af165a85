package definitions

import "github.com/google/jsonschema-go/jsonschema"

// A Budget limits what a run may spend. A nil field sets no limit.
type Budget struct {
	Pos               Pos
	USD, Tokens, Time *Value
}

func budget() form[*Budget] {
	type B = Budget
	keys := table[B]{
		field("usd", template("number"), func(b *B) **Value { return &b.USD }, "The most that its agents may cost, in dollars."),
		field("tokens", template("integer"), func(b *B) **Value { return &b.Tokens }, "The most tokens that they may read and write."),
		field("time", textTemplate(), func(b *B) **Value { return &b.Time }, "The longest that it may work, such as 2h."),
	}
	return form[*B]{func(r *reader, e Entry) *B {
		b := &B{Pos: e.Key.Pos}
		keys.fill(r, `"budget"`, e.Value, b)
		return b
	}, func() *jsonschema.Schema { return keys.schema() }}
}
