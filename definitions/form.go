package definitions

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/fleet/fleet/internal/suggest"
)

// A form is a way to write a key's value: how to read it, and its JSON Schema.
// After reporting a problem, read returns what it can, or the zero value.
type form[V any] struct {
	read   func(*reader, Entry) V
	schema func() *jsonschema.Schema
}

func types(names ...string) func() *jsonschema.Schema {
	return func() *jsonschema.Schema {
		if len(names) == 1 {
			return &jsonschema.Schema{Type: names[0]}
		}
		return &jsonschema.Schema{Types: slices.Clone(names)}
	}
}

func anyOf(schemas ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: schemas}
}

func scalarSchema() *jsonschema.Schema { return types("string", "number", "boolean")() }

// mustBe reports a value that is not of the form that its key wants.
func (r *reader) mustBe(e Entry, want string) {
	r.Errorf(e.Value.Pos, "%q must be %s, not %s", e.Key.Value, want, e.Value.describe())
}

// text reads a scalar as it was written. It may not be empty.
func (r *reader) text(e Entry) Text {
	switch {
	case e.Value.IsList || e.Value.IsMap:
		r.mustBe(e, "text")
	case e.Value.isNull() || strings.TrimSpace(e.Value.spelling.Value) == "":
		r.Errorf(e.Key.Pos, "%q is empty", e.Key.Value)
	default:
		return e.Value.spelling
	}
	return Text{}
}

func text() form[Text] { return form[Text]{(*reader).text, scalarSchema} }

// prose is text that needs no position and may be empty.
func prose() form[string] {
	return form[string]{func(r *reader, e Entry) string {
		if e.Value.IsList || e.Value.IsMap {
			r.mustBe(e, "text")
		}
		if !e.Value.isScalar() {
			return ""
		}
		return strings.TrimSpace(e.Value.spelling.Value)
	}, types("string", "number", "boolean", "null")}
}

func boolean() form[bool] {
	return form[bool]{func(r *reader, e Entry) bool {
		b, ok := e.Value.Literal.(bool)
		if !ok {
			r.mustBe(e, "true or false")
		}
		return b
	}, types("boolean")}
}

// oneOf is one of a fixed set of words.
func oneOf(words ...string) form[string] {
	return form[string]{func(r *reader, e Entry) string {
		word := e.Value.spelling.Value
		if slices.Contains(words, word) {
			return word
		}
		r.Errorf(e.Value.Pos, "%q must be %s, not %s%s", e.Key.Value, alternatives(words), e.Value.describe(), suggest.Hint(word, words))
		return ""
	}, func() *jsonschema.Schema {
		s := &jsonschema.Schema{}
		for _, word := range words {
			s.Enum = append(s.Enum, word)
		}
		return s
	}}
}

// mapped reads in one form and converts the result.
func mapped[A, B any](f form[A], convert func(A) B) form[B] {
	return form[B]{func(r *reader, e Entry) B { return convert(f.read(r, e)) }, f.schema}
}

// listOf is a list, or a single item. It leaves out the items that cannot be read.
func listOf[V comparable](item form[V]) form[[]V] {
	return form[[]V]{func(r *reader, e Entry) []V {
		var unread V
		items := e.Value.items()
		list := make([]V, 0, len(items))
		for _, v := range items {
			if v.broken {
				continue
			}
			if read := item.read(r, Entry{e.Key, v}); read != unread {
				list = append(list, read)
			}
		}
		return list
	}, func() *jsonschema.Schema {
		return anyOf(&jsonschema.Schema{Type: "array", Items: item.schema()}, item.schema())
	}}
}

// template is a single value of the given JSON type, or a template that gives
// one. The planner checks the type.
func template(jsonType string) form[*Value] {
	return form[*Value]{func(r *reader, e Entry) *Value {
		if e.Value.IsList || e.Value.IsMap {
			r.mustBe(e, "a single value")
		} else if r.text(e).present() {
			return e.Value
		}
		return nil
	}, types(jsonType, "string")}
}

// textTemplate is a template that gives text.
func textTemplate() form[*Value] {
	return form[*Value]{func(r *reader, e Entry) *Value {
		if !r.text(e).present() {
			return nil
		}
		return e.Value.asText()
	}, scalarSchema}
}

// listTemplate is a list of texts, or a template that gives one.
func listTemplate() form[*Value] {
	list := listOf(textTemplate())
	return form[*Value]{func(r *reader, e Entry) *Value {
		if e.Value.isTemplate() {
			return e.Value
		}
		return &Value{Pos: e.Value.Pos, IsList: true, List: list.read(r, e)}
	}, list.schema}
}

// data is any value but nothing.
func data() form[*Value] {
	return form[*Value]{func(r *reader, e Entry) *Value {
		if e.Value.isNull() {
			r.Errorf(e.Key.Pos, "%q is empty", e.Key.Value)
			return nil
		}
		return e.Value
	}, func() *jsonschema.Schema { return &jsonschema.Schema{} }}
}

// entries reads a map whose keys are the user's own.
func (r *reader) entries(e Entry) []Entry {
	if !e.Value.IsMap && !e.Value.isNull() {
		r.mustBe(e, "a map")
	}
	return e.Value.Map
}

func entries() form[[]Entry] { return form[[]Entry]{(*reader).entries, types("object", "null")} }

// environment is a map of variables.
func environment() form[[]Entry] {
	return form[[]Entry]{func(r *reader, e Entry) (env []Entry) {
		for _, variable := range r.entries(e) {
			if !isVariable(variable.Key.Value) {
				r.Errorf(variable.Key.Pos, "%q cannot name a variable; use A-Z, a-z, digits and _, and no digit first", variable.Key.Value)
			}
			env = append(env, Entry{variable.Key, variable.Value.asText()})
		}
		return env
	}, entries().schema}
}
