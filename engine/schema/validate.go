package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/suggest"
)

// maxCauses is how many causes one message names.
const maxCauses = 10

// Validate checks data in normal form. The error names each place, as a path
// from $, and what is wrong there. The same data always gives the same message.
func (s *Schema) Validate(data any) error {
	validator, err := s.validator()
	if err != nil {
		return err
	}
	if validator.Validate(data) == nil {
		return nil
	}
	e := explainer{root: s.root, rules: map[string]*jsonschema.Resolved{}}
	e.explain(s.root, data, nil)
	if len(e.causes) > maxCauses {
		e.causes = append(e.causes[:maxCauses], "and more")
	}
	return errors.New(cmp.Or(strings.Join(e.causes, "; "), "$: does not satisfy "+show(s.root)))
}

// explainer says why the validator refused some data. The validator's own
// message depends on map order, and names a place in the schema, not the data.
type explainer struct {
	root   node
	rules  map[string]*jsonschema.Resolved // by their JSON
	causes []string
}

func (e *explainer) blame(path []any, format string, args ...any) {
	if len(e.causes) > maxCauses {
		return
	}
	var place strings.Builder
	for _, step := range path {
		if name, ok := step.(string); ok && name != "" && !strings.ContainsAny(name, " .[]\"\r\n\t") {
			place.WriteString("." + name)
		} else {
			place.WriteString("[" + show(step) + "]")
		}
	}
	e.causes = append(e.causes, "$"+clip(place.String())+": "+fmt.Sprintf(format, args...))
}

func (e *explainer) explain(schema, data any, path []any) {
	if schema == false {
		e.blame(path, "not allowed")
	}
	n, _ := schema.(node)
	if n == nil || len(e.causes) > maxCauses {
		return
	}
	if ref, ok := n["$ref"].(string); ok {
		if e.explain(lookup(e.root, ref), data, path); isDraft7(e.root) {
			return
		}
	}
	if !admitsType(n, data) {
		names := make([]string, len(typeNames(n)))
		for i, name := range typeNames(n) {
			names[i] = value.Text(name)
		}
		e.blame(path, "expected %s, got %s", strings.Join(names, " or "), show(data))
		return
	}
	if choices, ok := n["enum"].([]any); ok && !slices.ContainsFunc(choices, func(c any) bool { return reflect.DeepEqual(c, data) }) {
		e.blame(path, "expected one of %s, got %s", show(choices), show(data))
	}
	before := len(e.causes)
	e.explainBranches(n, data, path)
	switch data := data.(type) {
	case map[string]any:
		e.explainFields(n, data, path)
	case []any:
		e.explainItems(n, data, path)
	}
	if len(e.causes) == before {
		e.explainRules(n, data, path)
	}
}

func admitsType(n node, data any) bool {
	names, kind := typeNames(n), jsonType(data)
	return names == nil || slices.Contains(names, any(kind)) || kind == "integer" && slices.Contains(names, "number")
}

func (e *explainer) explainFields(n node, fields map[string]any, path []any) {
	properties, _ := n["properties"].(map[string]any)
	names := slices.Sorted(maps.Keys(fields))
	required, _ := n["required"].([]any)
	for _, name := range required {
		if _, ok := fields[name.(string)]; !ok {
			e.blame(path, "the field %s is missing", show(name))
		}
	}
	for _, name := range names {
		property, declared := properties[name]
		switch {
		case declared:
			e.explain(property, fields[name], append(path, name))
		case n["patternProperties"] != nil: // left to explainRules
		case n["additionalProperties"] == false && len(e.causes) <= maxCauses:
			e.blame(path, "the field %s is not allowed%s", show(name), suggest.Hint(name, slices.Collect(maps.Keys(properties))))
		default:
			e.explain(n["additionalProperties"], fields[name], append(path, name))
		}
	}
}

func (e *explainer) explainItems(n node, items []any, path []any) {
	leading, _ := n["prefixItems"].([]any)
	rest := n["items"]
	if tuple, ok := rest.([]any); ok {
		leading, rest = tuple, n["additionalItems"]
	}
	for i, item := range items {
		schema := rest
		if i < len(leading) {
			schema = leading[i]
		}
		e.explain(schema, item, append(path, i))
	}
}

// explainBranches blames every branch of allOf, and if no branch of a choice
// holds, the nearest one of those that take data of this type.
func (e *explainer) explainBranches(n node, data any, path []any) {
	for _, branch := range subschemas(n, "allOf") {
		e.explain(branch, data, path)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		var attempts [][]string
		for _, branch := range subschemas(n, keyword) {
			if fields, _ := branch.(node); admitsType(fields, data) {
				attempt := explainer{root: e.root, rules: e.rules}
				attempt.explain(branch, data, path)
				attempts = append(attempts, attempt.causes)
			}
		}
		if attempts != nil {
			e.causes = append(e.causes, slices.MinFunc(attempts, func(a, b []string) int { return len(a) - len(b) })...)
		} else if n[keyword] != nil {
			e.blame(path, "%s does not satisfy %s", show(data), show(node{keyword: n[keyword]}))
		}
	}
}

// explainRules asks the validator about each remaining keyword on its own.
func (e *explainer) explainRules(n node, data any, path []any) {
	for _, group := range [...][]string{
		{"const"}, {"minimum"}, {"maximum"}, {"exclusiveMinimum"}, {"exclusiveMaximum"}, {"multipleOf"},
		{"minLength"}, {"maxLength"}, {"pattern"}, {"minItems"}, {"maxItems"}, {"uniqueItems"},
		{"minProperties"}, {"maxProperties"}, {"propertyNames"}, {"dependentRequired"}, {"dependentSchemas"},
		{"not"}, {"oneOf"}, {"if", "then", "else"}, {"contains", "minContains", "maxContains"},
		{"patternProperties", "properties", "additionalProperties"},
	} {
		if _, present := n[group[0]]; !present {
			continue
		}
		rule := node{}
		for _, keyword := range group {
			if operand, present := n[keyword]; present {
				rule[keyword] = operand
			}
		}
		text := value.Text(rule)
		if _, met := e.rules[text]; !met && !strings.Contains(text, `"$ref"`) {
			e.rules[text], _ = resolve(text) // nil, and so passed over, if it cannot stand alone
		}
		if validator := e.rules[text]; validator != nil && validator.Validate(data) != nil {
			e.blame(path, "%s does not satisfy %s", show(data), clip(text))
		}
	}
}
