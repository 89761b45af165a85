package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/internal/suggest"
)

// maxSuffixes bounds how deeply one type name can nest lists.
const maxSuffixes = 32

// expand turns the short form into JSON Schema.
func (f *faults) expand(written any, path []string) node {
	switch written := written.(type) {
	case string:
		return f.expandName(written, path)
	case []any:
		if len(written) != 1 {
			f.add(path, "a list holds exactly one entry, the type of its items; for a choice of values, write {enum: [...]}")
			return node{}
		}
		return node{"type": "array", "items": f.expand(written[0], append(path, "0"))}
	case map[string]any:
		if choices, ok := written["enum"].([]any); ok && len(written) == 1 {
			return f.expandEnum(choices, append(path, "enum"))
		}
		if written["type"] == "object" || written["type"] == "array" {
			f.add(append(path, "type"), "this looks like JSON Schema, which goes under output.schema")
			return node{}
		}
		return f.expandFields(written, path)
	}
	f.add(path, "expected a type such as string, a map of fields or a list, got %s", show(written))
	return node{}
}

func (f *faults) expandName(name string, path []string) node {
	if strings.Count(name, "[]")+strings.Count(name, "?") > maxSuffixes {
		f.add(path, "the type is past the limit of %d suffixes", maxSuffixes)
		return node{}
	}
	if inner, ok := strings.CutSuffix(name, "?"); ok {
		return nullable(f.expandName(inner, path))
	}
	if inner, ok := strings.CutSuffix(name, "[]"); ok {
		return node{"type": "array", "items": f.expandName(inner, path)}
	}
	switch name {
	case "string", "number":
		return node{"type": name}
	case "int":
		return node{"type": "integer"}
	case "bool":
		return node{"type": "boolean"}
	case "any":
		return node{}
	}
	hint := suggest.Hint(name, []string{"string", "int", "number", "bool", "any"})
	if meant, ok := map[string]string{
		"integer": "int", "boolean": "bool", "float": "number", "str": "string", "list": "any[]", "array": "any[]",
	}[name]; ok {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	}
	f.add(path, "unknown type %s%s", show(name), cmp.Or(hint, "; the types are string, int, number, bool and any, with [] for a list and ? for optional"))
	return node{}
}

func (f *faults) expandEnum(choices []any, path []string) node {
	if len(choices) == 0 {
		f.add(path, "an enum needs at least one value")
		return node{}
	}
	allStrings := true
	for i, choice := range choices {
		kind := jsonType(choice)
		if kind == "array" || kind == "object" {
			f.add(append(path, strconv.Itoa(i)), "an enum holds strings, numbers and bools, not %s", show(choice))
		}
		allStrings = allStrings && kind == "string"
	}
	if allStrings {
		return node{"type": "string", "enum": choices}
	}
	return node{"enum": choices}
}

// expandFields also takes a ? after a field's name, which is the only way to
// make a map, a list of maps or an enum optional.
func (f *faults) expandFields(fields map[string]any, path []string) node {
	properties, required := map[string]any{}, []any{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field := f.expand(fields[key], append(path, key))
		name, optional := strings.CutSuffix(key, "?")
		if _, taken := properties[name]; taken {
			f.add(append(path, key), "the field %s is declared twice", show(name))
		}
		if typeName, _ := fields[key].(string); optional || strings.HasSuffix(typeName, "?") {
			field = nullable(field)
		} else {
			required = append(required, name)
		}
		properties[name] = field
	}
	object := node{"type": "object"}
	if len(properties) > 0 {
		object["properties"] = properties
	}
	if len(required) > 0 {
		object["required"] = required
	}
	return object
}

func nullable(n node) node {
	if name, ok := n["type"].(string); ok {
		n["type"] = []any{name, "null"}
	}
	if choices, ok := n["enum"].([]any); ok && !slices.Contains(choices, nil) {
		n["enum"] = append(slices.Clone(choices), nil)
	}
	return n
}
