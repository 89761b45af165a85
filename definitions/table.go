package definitions

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/fleet/fleet/internal/suggest"
)

// A table lists the keys of a YAML map that describes a T. The parser and the
// JSON Schema both come from it.
type table[T any] []key[T]

type key[T any] struct {
	name, doc string
	read      func(*reader, Entry, *T)
	schema    func() *jsonschema.Schema
}

// field declares a key that is read in the given form into a field of T.
func field[T, V any](name string, f form[V], at func(*T) *V, doc string) key[T] {
	return key[T]{name, doc, func(r *reader, e Entry, t *T) { *at(t) = f.read(r, e) }, f.schema}
}

// fill reads the map v, which describes the thing called what, into t. It
// reports whether v is a map whose keys are all known.
func (keys table[T]) fill(r *reader, what string, v *Value, t *T) bool {
	if !v.IsMap {
		r.Errorf(v.Pos, "%s must be a map of keys, not %s", what, v.describe())
		return false
	}
	known := true
	for _, e := range v.Map {
		name := e.Key.Value
		i := slices.IndexFunc(keys, func(k key[T]) bool { return k.name == name })
		switch {
		case i >= 0 && !e.Value.broken:
			keys[i].read(r, e, t)
		case i < 0 && !strings.HasPrefix(name, "x-"):
			known = false
			r.Errorf(e.Key.Pos, "unknown key %q in %s%s", name, what, keys.hint(e))
		}
	}
	return known
}

func (keys table[T]) hint(e Entry) string {
	if e.Value.isNull() && strings.ContainsAny(e.Key.Value, " :") {
		return `; within { }, quote a value that holds a comma, and put a space after each ":"`
	}
	elsewhere := map[string]string{"needs": "after", "dependsOn": "after", "depends_on": "after", "if": "when", "steps": "stages", "inputs": "params"}
	if ours := elsewhere[e.Key.Value]; slices.Contains(keys.names(), ours) {
		return `; did you mean "` + ours + `"?`
	}
	return suggest.Hint(e.Key.Value, keys.names())
}

func (keys table[T]) names() []string {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	return names
}

func (keys table[T]) schema(required ...string) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Type:                 "object",
		Required:             required,
		Properties:           map[string]*jsonschema.Schema{},
		PatternProperties:    map[string]*jsonschema.Schema{"^x-": {}},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, k := range keys {
		property := k.schema()
		property.Description = k.doc
		s.Properties[k.name], s.PropertyOrder = property, append(s.PropertyOrder, k.name)
	}
	return s
}

// JSONSchema describes the frontmatter of a kind of Definition. It is nil for any other kind.
func JSONSchema(kind Kind) *jsonschema.Schema {
	var s *jsonschema.Schema
	switch kind {
	case KindWorkflow:
		s = workflowKeys().schema("stages")
	case KindRole:
		s = roleKeys().schema()
	case KindSkill:
		s = skillKeys().schema()
	case KindCrew:
		s = crewKeys().schema()
	case KindIntake:
		s = intakeFileKeys().schema()
	case KindGate:
		s = gateFileKeys().schema()
	default:
		return nil
	}
	s.Schema, s.Title = "https://json-schema.org/draft/2020-12/schema", "fleet "+string(kind)
	return s
}

// need reports a key that the map v must have.
func (r *reader) need(v *Value, what, key string) {
	if v.IsMap && !v.has(key) {
		r.Errorf(v.Pos, "%s needs %q", what, key)
	}
}

// onlyOne returns the first of the keys that the map v has, and reports any further one.
func (r *reader) onlyOne(v *Value, what string, keys ...string) (first string) {
	for _, e := range v.Map {
		switch {
		case !slices.Contains(keys, e.Key.Value):
		case first == "":
			first = e.Key.Value
		default:
			r.Errorf(e.Key.Pos, "%s cannot have both %q and %q", what, first, e.Key.Value)
		}
	}
	return first
}

// idleWithout reports each of the keys in the map v, if v has none of the keys that give it meaning.
func (r *reader) idleWithout(v *Value, needs []string, keys ...string) {
	for _, e := range v.Map {
		if slices.Contains(keys, e.Key.Value) && !slices.ContainsFunc(needs, v.has) {
			r.Errorf(e.Key.Pos, "%q does nothing without %s", e.Key.Value, alternatives(needs))
		}
	}
}
