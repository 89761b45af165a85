package schema

import (
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// operand is what a keyword of JSON Schema takes, in the words of a message.
type operand string

const (
	aSchema     operand = "a schema"
	aSchemaList operand = "a list of schemas"
	aSchemaMap  operand = "a map of schemas"
	aNumber     operand = "a number"
	aCount      operand = "a whole number, 0 or more"
	aString     operand = "a string"
	aBool       operand = "true or false"
	aList       operand = "a list of values"
	aNameList   operand = "a list of field names"
	aMap        operand = "a map"
	aValue      operand = "a value"
)

// keywords holds the keywords that bear on validation.
var keywords = sync.OnceValue(func() map[string]operand {
	table := map[string]operand{}
	for takes, names := range map[operand]string{
		aSchema:     "items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames not if then else contentSchema",
		aSchemaList: "prefixItems allOf anyOf oneOf",
		aSchemaMap:  "properties patternProperties dependentSchemas $defs definitions",
		aNumber:     "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
		aCount:      "minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties",
		aString:     "pattern $ref $schema",
		aBool:       "uniqueItems",
		aList:       "enum",
		aNameList:   "required",
		aMap:        "dependentRequired dependencies",
		aValue:      "type const",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = takes
		}
	}
	return table
})

func (o operand) accepts(v any) bool {
	kind := jsonType(v)
	list, _ := v.([]any)
	switch o {
	case aSchema:
		return kind == "object" || kind == "boolean"
	case aSchemaList, aList:
		return len(list) > 0
	case aSchemaMap, aMap:
		return kind == "object"
	case aNumber:
		return kind == "number" || kind == "integer"
	case aCount:
		return kind == "integer" && v.(int) >= 0
	case aString:
		return kind == "string"
	case aBool:
		return kind == "boolean"
	case aNameList:
		return kind == "array" && !slices.ContainsFunc(list, func(name any) bool { return jsonType(name) != "string" })
	}
	return true
}

// subschemas yields the schemas under one keyword of n, each with its path from n.
func subschemas(n node, keyword string) iter.Seq2[[]string, any] {
	return func(yield func([]string, any) bool) {
		v, present := n[keyword]
		list, isList := v.([]any)
		switch takes := keywords()[keyword]; {
		case takes == aSchemaList || keyword == "items" && isList:
			for i, each := range list {
				if !yield([]string{keyword, strconv.Itoa(i)}, each) {
					return
				}
			}
		case takes == aSchemaMap || keyword == "dependencies":
			named, _ := v.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				namesFields := keyword == "dependencies" && jsonType(named[name]) == "array"
				if !namesFields && !yield([]string{keyword, name}, named[name]) {
					return
				}
			}
		case takes == aSchema && present:
			yield([]string{keyword}, v)
		}
	}
}

// lookup returns what a $ref of the form # or #/json/pointer points to, or nil.
func lookup(root node, ref string) any {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	var at any = root
	for _, step := range steps[1:] {
		step = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
		if list, ok := at.([]any); ok {
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(list) {
				return nil
			}
			at = list[i]
		} else {
			fields, _ := at.(map[string]any)
			at = fields[step]
		}
	}
	return at
}

// typeNames returns the names under a schema's type keyword.
func typeNames(n node) []any {
	switch names := n["type"].(type) {
	case nil:
		return nil
	case []any:
		return names
	}
	return []any{n["type"]}
}

// jsonType names the type of data as JSON Schema does.
func jsonType(data any) string {
	switch data.(type) {
	case bool:
		return "boolean"
	case int:
		return "integer"
	case float64:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

func isDraft7(root node) bool {
	return root["$schema"] == "http://json-schema.org/draft-07/schema#" || root["$schema"] == "https://json-schema.org/draft-07/schema#"
}
