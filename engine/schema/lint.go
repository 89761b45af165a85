package schema

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/suggest"
)

// linter finds, with their places, the faults of a JSON Schema that the
// validator would refuse vaguely, pass over in silence, or recurse on for ever.
type linter struct {
	*faults
	root  node
	loops map[string]bool // by $ref: whether following it never reaches into the data
}

func (f *faults) lintDocument(written map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if key != "schema" && !strings.HasPrefix(key, "x-") {
			f.add([]string{key}, "%s cannot stand beside schema, which holds the whole JSON Schema", show(key))
		}
	}
	root := written["schema"].(node)
	if version, ok := root["$schema"].(string); ok && !isDraft7(root) && version != "https://json-schema.org/draft/2020-12/schema" {
		f.add([]string{"schema", "$schema"}, "$schema must be https://json-schema.org/draft/2020-12/schema or http://json-schema.org/draft-07/schema#")
	}
	var asShortForm faults
	asShortForm.expand(root, nil)
	if len(root) > 0 && asShortForm == nil && !hasKeyword(root) { // as JSON Schema it would accept anything
		f.add([]string{"schema"}, "this is the short form, which goes directly under output")
		return
	}
	linter{f, root, map[string]bool{}}.lint(root, []string{"schema"})
}

func hasKeyword(n node) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(n)), func(key string) bool { return keywords()[key] != "" })
}

func (l linter) lint(schema any, path []string) {
	if !aSchema.accepts(schema) {
		l.add(path, "expected a schema, such as {type: string}, got %s", show(schema))
	}
	n, _ := schema.(node)
	for _, keyword := range slices.Sorted(maps.Keys(n)) {
		takes, known := keywords()[keyword]
		if _, tuple := n[keyword].([]any); tuple && keyword == "items" && isDraft7(l.root) {
			takes = aSchemaList
		}
		switch here := slices.Concat(path, []string{keyword}); {
		case !known:
			l.lintUnknown(keyword, here)
		case !takes.accepts(n[keyword]):
			l.add(here, "%s must be %s, not %s", keyword, takes, show(n[keyword]))
		default:
			l.lintKeyword(n, keyword, here)
			for steps, sub := range subschemas(n, keyword) {
				l.lint(sub, append(path, steps...))
			}
		}
	}
}

// lintUnknown lets annotations pass, as JSON Schema asks, but not near misses.
func (l linter) lintUnknown(keyword string, path []string) {
	lower := strings.ToLower(keyword) // the validator reads keywords in any case
	switch {
	case lower == "$dynamicref", lower == "$id" && len(path) > 2:
		l.add(path, "%s is not supported here; put the schema under $defs and use $ref", keyword)
	case !strings.HasPrefix(keyword, "x-") && !slices.Contains([]string{"id", "$id", "title", "default", "note", "name"}, keyword):
		if hint := suggest.Hint(keyword, slices.Collect(maps.Keys(keywords()))); hint != "" {
			l.add(path, "unknown keyword %s%s", show(keyword), hint)
		}
	}
}

func (l linter) lintKeyword(n node, keyword string, path []string) {
	switch keyword {
	case "type":
		l.lintTypes(typeNames(n), path)
	case "pattern":
		if _, err := regexp.Compile(n[keyword].(string)); err != nil {
			l.add(path, "bad pattern: %s", clip(strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
		}
	case "$ref":
		switch ref := n[keyword].(string); {
		case ref != "#" && !strings.HasPrefix(ref, "#/"):
			l.add(path, "$ref must point into this schema, as #/$defs/NAME does, not to %s", show(ref))
		case !aSchema.accepts(lookup(l.root, ref)):
			l.add(path, "there is no schema at %s", show(ref))
		case l.refLoops(ref):
			l.add(path, "%s leads round in a circle", show(ref))
		}
	case "prefixItems", "dependentRequired", "dependentSchemas":
		if isDraft7(l.root) {
			l.add(path, "%s has no effect in draft-07", keyword)
		}
	case "additionalItems", "dependencies":
		if !isDraft7(l.root) {
			l.add(path, "%s has no effect unless $schema names draft-07", keyword)
		}
	}
}

func (l linter) lintTypes(names []any, path []string) {
	known := []string{"string", "integer", "number", "boolean", "array", "object", "null"}
	if len(names) == 0 {
		names = []any{nil}
	}
	for _, name := range names {
		text, _ := name.(string)
		if name == nil {
			l.add(path, `type needs a name; for the null type, quote it: "null"`)
		} else if !slices.Contains(known, text) {
			l.add(path, "unknown type %s%s", show(name), cmp.Or(suggest.Hint(text, known), "; JSON Schema has "+strings.Join(known, ", ")))
		}
	}
}

func (l linter) refLoops(ref string) bool {
	if _, met := l.loops[ref]; !met {
		l.loops[ref] = true // to meet it again on the way is to loop
		l.loops[ref] = l.schemaLoops(lookup(l.root, ref))
	}
	return l.loops[ref]
}

// schemaLoops follows the keywords that apply to the same value as schema does.
func (l linter) schemaLoops(schema any) bool {
	n, _ := schema.(node)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"} {
		for _, sub := range subschemas(n, keyword) {
			if l.schemaLoops(sub) {
				return true
			}
		}
	}
	ref, ok := n["$ref"].(string)
	return ok && l.refLoops(ref)
}
