package definitions

import "github.com/google/jsonschema-go/jsonschema"

// verbatim is text that keeps its white space and may be empty.
func verbatim() form[string] {
	return form[string]{func(r *reader, e Entry) string {
		if prose().read(r, e); !e.Value.isScalar() {
			return ""
		}
		return e.Value.spelling.Value
	}, prose().schema}
}

func wholeNumber() form[int] {
	return form[int]{func(r *reader, e Entry) int {
		n, ok := e.Value.Literal.(int)
		if !ok {
			r.mustBe(e, "a whole number")
		}
		return n
	}, types("integer")}
}

// optional tells a key that is given from one that is not.
func optional[V any](f form[V]) form[*V] { return mapped(f, func(v V) *V { return &v }) }

// filled is a list that needs at least one item.
func filled[V any](list form[[]V], item string) form[[]V] {
	return form[[]V]{func(r *reader, e Entry) []V {
		if len(e.Value.items()) == 0 {
			r.Errorf(e.Key.Pos, "%q is empty; it needs %s", e.Key.Value, item)
		}
		return list.read(r, e)
	}, list.schema}
}

// byName is a map from names to values of one form.
func byName[V any](item form[V]) form[[]Named[V]] {
	return form[[]Named[V]]{func(r *reader, e Entry) (list []Named[V]) {
		for _, named := range r.entries(e) {
			if !named.Value.broken {
				list = append(list, Named[V]{named.Key, item.read(r, named)})
			}
		}
		return list
	}, func() *jsonschema.Schema {
		s := entries().schema()
		s.AdditionalProperties = item.schema()
		return s
	}}
}
