package schema

import (
	"slices"

	"github.com/fleet/fleet/engine/expression"
)

// typer derives expression types from a schema. When in doubt it says Any.
type typer struct {
	root node
	refs map[string]*expression.Type
}

func (t typer) of(schema any) *expression.Type {
	n, _ := schema.(node)
	choices, _ := n["enum"].([]any)
	if only, ok := n["const"]; ok {
		choices = []any{only}
	}
	if ref, ok := n["$ref"].(string); ok && n["properties"] == nil {
		if _, met := t.refs[ref]; !met {
			t.refs[ref] = nil // Any, where the schema holds itself
			t.refs[ref] = t.of(lookup(t.root, ref))
		}
		return t.refs[ref]
	}
	result := &expression.Type{Kind: kindOf(n), Enum: choices}
	switch {
	case result.Kind == expression.Object:
		t.addFields(result, n)
	case result.Kind == expression.List && n["prefixItems"] == nil:
		result.Elem = t.of(n["items"])
	case result.Kind == expression.Any && choices != nil:
		if item := expression.TypeOf(choices).Elem; item != nil && item.Kind < expression.List {
			result.Kind = item.Kind
		}
	case result.Kind == expression.Any:
		if branch := soleBranch(n); branch != nil {
			return t.of(branch)
		}
	}
	return result
}

func kindOf(n node) expression.Kind {
	names := slices.DeleteFunc(slices.Clone(typeNames(n)), func(name any) bool { return name == "null" })
	if n["type"] == nil && n["properties"] != nil {
		return expression.Object
	}
	if len(names) != 1 {
		return expression.Any
	}
	switch names[0] {
	case "boolean":
		return expression.Bool
	case "integer":
		return expression.Int
	case "number":
		return expression.Number
	case "string":
		return expression.String
	case "array":
		return expression.List
	}
	return expression.Object
}

func (t typer) addFields(object *expression.Type, n node) {
	object.Fields = map[string]*expression.Type{}
	required, _ := n["required"].([]any)
	for _, name := range required {
		object.Fields[name.(string)] = nil
	}
	for path, property := range subschemas(n, "properties") {
		object.Fields[path[1]] = t.of(property)
	}
	allows := func(keyword string) bool { return n[keyword] != nil && n[keyword] != false }
	declaredElsewhere := slices.ContainsFunc([]string{
		"patternProperties", "unevaluatedProperties", "$ref", "allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies",
	}, allows)
	object.Open = declaredElsewhere || allows("additionalProperties") || n["properties"] == nil && n["additionalProperties"] == nil
	if object.Open && !declaredElsewhere {
		object.Elem = t.of(n["additionalProperties"])
	}
}

// soleBranch returns the X of anyOf: [X, {type: "null"}] and its like, or nil.
func soleBranch(n node) any {
	var branches []any
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, branch := range subschemas(n, keyword) {
			if fields, _ := branch.(node); fields["type"] != "null" {
				branches = append(branches, branch)
			}
		}
	}
	if len(branches) != 1 {
		return nil
	}
	return branches[0]
}
