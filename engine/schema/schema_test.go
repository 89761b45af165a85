package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
)

func mustJSON(t testing.TB, text string) any {
	t.Helper()
	data, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustCompile(t testing.TB, written string) *Schema {
	t.Helper()
	s, errs := Compile(mustJSON(t, written))
	if errs != nil {
		t.Fatalf("%s: %v", written, errs)
	}
	return s
}

const (
	review = `{"verdict": {"enum": ["pass", "fail"]}, "note": "string?", "findings": [{"file": "string", "line": "int"}]}`
	tree   = `{"schema": {"$ref": "#/$defs/t", "$defs": {"t": {"type": "object", "additionalProperties": false,
		"properties": {"n": {"type": "integer", "minimum": 1}, "kids": {"type": "array", "items": {"$ref": "#/$defs/t"}}}}}}}`
)

var expansions = [][2]string{
	{`"int"`, `{"type":"integer"}`},
	{`"any"`, `{}`},
	{`"string?[]"`, `{"items":{"type":["string","null"]},"type":"array"}`},
	{`[{"ok": "bool"}]`, `{"items":{"properties":{"ok":{"type":"boolean"}},"required":["ok"],"type":"object"},"type":"array"}`},
	{`{"b": "number[]?", "a": "any", "c?": {"enum": ["x"]}}`,
		`{"properties":{"a":{},"b":{"items":{"type":"number"},"type":["array","null"]},"c":{"enum":["x",null],"type":["string","null"]}},"required":["a"],"type":"object"}`},
	{`{"schema": "string", "enum": "int"}`, `{"properties":{"enum":{"type":"integer"},"schema":{"type":"string"}},"required":["enum","schema"],"type":"object"}`},
	{`{"schema": {"type": "string", "description": "<a>", "format": "uri", "nullable": true}}`, `{"description":"<a>","format":"uri","nullable":true,"type":"string"}`},
}

func TestJSON(t *testing.T) {
	for _, c := range expansions {
		if got := string(mustCompile(t, c[0]).JSON()); got != c[1] {
			t.Errorf("%s:\ngot  %s\nwant %s", c[0], got, c[1])
		}
	}
}

var broken = [][2]string{
	{`{"a": "strng[]", "b": [{"c": "integer"}]}`, `[{[a] unknown type "strng"; did you mean "string"?} {[b 0 c] unknown type "integer"; did you mean "int"?}]`},
	{`"date"`, `[{[] unknown type "date"; the types are string, int, number, bool and any, with [] for a list and ? for optional}]`},
	{`{"a": null}`, `[{[a] expected a type such as string, a map of fields or a list, got null}]`},
	{`{"a": ["pass", "fail"]}`, `[{[a] a list holds exactly one entry, the type of its items; for a choice of values, write {enum: [...]}}]`},
	{`{"a": {"enum": []}}`, `[{[a enum] an enum needs at least one value}]`},
	{`{"a": "int", "a?": "int"}`, `[{[a?] the field "a" is declared twice}]`},
	{`{"type": "object", "properties": {}}`, `[{[type] this looks like JSON Schema, which goes under output.schema}]`},
	{`{"schema": {}, "a": "int"}`, `[{[a] "a" cannot stand beside schema, which holds the whole JSON Schema}]`},
	{`{"schema": {"properties": {"a": "string", "b": {"type": "strin"}}, "requird": ["a"]}}`,
		`[{[schema properties a] expected a schema, such as {type: string}, got "string"} {[schema properties b type] unknown type "strin"; did you mean "string"?} {[schema requird] unknown keyword "requird"; did you mean "required"?}]`},
	{`{"schema": {"type": ["string", null], "required": true}}`, `[{[schema required] required must be a list of field names, not true} {[schema type] type needs a name; for the null type, quote it: "null"}]`},
	{`{"schema": {"cause": "string"}}`, `[{[schema] this is the short form, which goes directly under output}]`},
	{`{"schema": {"pattern": "("}}`, "[{[schema pattern] bad pattern: missing closing ): `(`}]"},
	{`{"schema": {"$ref": "other.json"}}`, `[{[schema $ref] $ref must point into this schema, as #/$defs/NAME does, not to "other.json"}]`},
	{`{"schema": {"$ref": "#/$defs/a"}}`, `[{[schema $ref] there is no schema at "#/$defs/a"}]`},
	{`{"schema": {"anyOf": [{"$ref": "#"}]}}`, `[{[schema anyOf 0 $ref] "#" leads round in a circle}]`},
	{`{"schema": {"NOT": {"$ref": "#"}}}`, `[{[schema NOT] unknown keyword "NOT"; did you mean "not"?}]`},
	{`{"schema": {"items": [{}]}}`, `[{[schema items] items must be a schema, not [{}]}]`},
}

func TestCompileErrors(t *testing.T) {
	for _, c := range broken {
		if _, errs := Compile(mustJSON(t, c[0])); fmt.Sprint(errs) != c[1] {
			t.Errorf("%s:\ngot  %v\nwant %s", c[0], errs, c[1])
		}
	}
}

var validations = [][3]string{
	{review, `{"verdict": "pass", "findings": [], "extra": 1}`, ``},
	{review, `{"verdict": "pass", "note": null, "findings": [{"file": "a", "line": 2.0}]}`, ``},
	{review, `{"verdict": "ok", "note": 1, "findings": [{"line": 1.5}, null]}`,
		`$.findings[0]: the field "file" is missing; $.findings[0].line: expected integer, got 1.5; $.findings[1]: expected object, got null; $.note: expected string or null, got 1; $.verdict: expected one of ["pass","fail"], got "ok"`},
	{`{"a?": {"enum": [1, 2]}}`, `{"a": null}`, ``},
	{tree, `{"kids": [{"n": 0, "kid": []}]}`, `$.kids[0]: the field "kid" is not allowed; did you mean "kids"?; $.kids[0].n: 0 does not satisfy {"minimum":1}`},
	{`{"schema": {"anyOf": [{"type": "null"}, {"type": "object", "required": ["a b"]}]}}`, `{}`, `$: the field "a b" is missing`},
	{`{"schema": {"additionalProperties": {"oneOf": [{}, {}]}}}`, `{"a b": 1}`, `$["a b"]: 1 does not satisfy {"oneOf":[{},{}]}`},
	{`{"schema": {"prefixItems": [{"const": 1}], "items": false}}`, `[2, 3]`, `$[0]: 2 does not satisfy {"const":1}; $[1]: not allowed`},
	{`{"schema": {"unevaluatedProperties": false}}`, `{"a": 1, "b": 2}`, `$: does not satisfy {"unevaluatedProperties":false}`},
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestValidate(t *testing.T) {
	for _, c := range validations {
		for range 10 { // map order must not show
			if got := message(mustCompile(t, c[0]).Validate(mustJSON(t, c[1]))); got != c[2] {
				t.Errorf("%s:\ngot  %s\nwant %s", c[1], got, c[2])
				break
			}
		}
	}
}

func TestMessagesAreBounded(t *testing.T) {
	data := make([]any, 1000)
	for i := range data {
		data[i] = strings.Repeat("x", 1000)
	}
	if got := message(mustCompile(t, `"int[]"`).Validate(data)); len(got) > 2500 || !strings.HasSuffix(got, "…; and more") {
		t.Error(got)
	}
}

func TestType(t *testing.T) {
	for _, c := range [][3]string{
		{review, `map(output.findings, .line)`, `list of int []`},
		{review, `output.note`, `string []`},
		{review, `output.nte`, `any [{7 unknown field "nte" of output; did you mean "note"?}]`},
		{review, `output.verdict == "ok"`, `bool [{18 "ok" is not one of "pass", "fail"}]`},
		{tree, `output.kids[0].kids`, `any []`},
		{tree, `output.n`, `int []`},
		{`{}`, `output.x`, `any []`},
		{`{"enum": [1, 2]}`, `output`, `int []`},
		{`{"schema": {"properties": {"a": {}}, "additionalProperties": {"type": "boolean"}}}`, `output.b`, `bool []`},
		{`{"schema": {"properties": {"a": {}}, "allOf": [{"properties": {"b": {}}}]}}`, `output.b`, `any []`},
		{`{"schema": {"anyOf": [{"type": "null"}, {"type": "number"}]}}`, `output`, `number []`},
	} {
		p, _ := expression.Parse(c[1])
		got, errs := p.Check(&expression.Type{Kind: expression.Object, Fields: map[string]*expression.Type{"output": mustCompile(t, c[0]).Type()}})
		if fmt.Sprint(got, errs) != c[2] {
			t.Errorf("%s: got %v %v, want %s", c[1], got, errs, c[2])
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, c := range append(expansions, broken...) {
		f.Add(c[0], `{"a": [1]}`)
	}
	for _, c := range validations {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, written, instance string) {
		definition, err := value.ParseJSON([]byte(written))
		data, dataErr := value.ParseJSON([]byte(instance))
		s, errs := Compile(definition)
		if err != nil || dataErr != nil || errs != nil {
			return
		}
		if _, err := s.validator(); err != nil {
			t.Fatalf("compiles but does not resolve: %v", err)
		}
		s.Type()
		if first, again := message(s.Validate(data)), message(s.Validate(data)); first != again {
			t.Fatalf("%s\nand then\n%s", first, again)
		}
	})
}

func BenchmarkCompileShortForm(b *testing.B) {
	written := mustJSON(b, review)
	for b.Loop() {
		s, _ := Compile(written)
		s.Type()
	}
}
