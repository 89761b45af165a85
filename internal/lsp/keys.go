package lsp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/value"
)

// keys returns what the document's JSON Schema allows at the cursor: keys, and values from a fixed set.
func (c *cursor) keys() []symbols {
	present := map[string]bool{}
	if c.scalar.in != nil {
		for _, key := range c.scalar.in.keys {
			present[c.word(key)] = true
		}
	}
	var found []symbol
	for _, s := range c.schemas() {
		if c.scalar.in != nil {
			for _, name := range s.PropertyOrder {
				found = append(found, symbol{name: name, help: s.Properties[name].Description, kind: protocol.CompletionItemKindProperty, suffix: ": ", taken: present[name]})
			}
		}
		words := s.Enum
		if s.Type == "boolean" {
			words = []any{true, false}
		}
		for _, word := range words {
			if c.scalar.mayBeValue {
				found = append(found, symbol{name: value.Text(word), help: s.Description, kind: protocol.CompletionItemKindEnumMember})
			}
		}
	}
	if found == nil {
		return nil
	}
	return []symbols{slices.Values(found)}
}

// schemas returns every form that may stand under the cursor's key.
func (c *cursor) schemas() []*jsonschema.Schema {
	root := definitions.JSONSchema(c.doc.kind)
	if c.doc.kind == definitions.KindTest {
		root = definitions.TestSchema()
	}
	forms := []*jsonschema.Schema{root}
	for _, key := range c.path(c.scalar) {
		var inner []*jsonschema.Schema
		for _, s := range forms {
			inner = addForms(inner, cmp.Or(s.Properties[key], s.AdditionalProperties), root)
		}
		forms = inner
	}
	return forms
}

// addForms adds a schema with its alternatives, and those of its items, as an outline sees through lists.
func addForms(forms []*jsonschema.Schema, s, root *jsonschema.Schema) []*jsonschema.Schema {
	if s == nil || slices.Contains(forms, s) {
		return forms
	}
	forms = append(forms, s)
	for _, inner := range append([]*jsonschema.Schema{s.Items, root.Defs[strings.TrimPrefix(s.Ref, "#/$defs/")]}, s.AnyOf...) {
		forms = addForms(forms, inner, root)
	}
	return forms
}
