package rehearse

import (
	"maps"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// resource returns the output of an intake or a GitHub action.
func resource(s stub, stage *plan.Stage, ok bool) any {
	if !ok {
		return s.Output.Data()
	}
	return completed(s.Output.Data(), stage.WorkOutput())
}

// completed makes empty what a stub leaves out.
func completed(data any, t *expression.Type) any {
	switch t.Kind {
	case expression.Object:
		given, _ := data.(map[string]any)
		fields := map[string]any{}
		for name, field := range t.Fields {
			fields[name] = completed(given[name], field)
		}
		return fields
	case expression.List:
		given, _ := data.([]any)
		list := make([]any, len(given))
		for i, item := range given {
			list[i] = completed(item, t.Elem)
		}
		return list
	}
	if data != nil || t.Enum != nil {
		return data
	}
	return map[expression.Kind]any{expression.String: "", expression.Int: 0, expression.Bool: false}[t.Kind]
}

// shape holds the output in a stub against the type of the real one.
func (c *checker) shape(v *definitions.Value, t *expression.Type) {
	switch data := v.Data(); {
	case data == nil || t.Kind == expression.Any:
	case !expression.TypeOf(data).Fits(t.Kind):
		c.Errorf(v.Pos, "this must be %s", t)
	case t.Enum != nil && !slices.Contains(t.Enum, data):
		c.Errorf(v.Pos, "this must be one of %s", value.Text(t.Enum))
	default:
		c.onlyKeys(v, slices.Sorted(maps.Keys(t.Fields))...)
		for _, e := range v.Map {
			if field := t.Fields[e.Key.Value]; field != nil {
				c.shape(e.Value, field)
			}
		}
		for _, item := range v.List {
			c.shape(item, t.Elem)
		}
	}
}
