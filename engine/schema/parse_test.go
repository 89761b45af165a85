package schema

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/value"
)

const (
	okSchema       = `{"ok": "bool", "text": "string?"}`
	optionalSchema = `{"note": "string?"}`

	noAnswer = "the reply holds no JSON answer"
	unclear  = "it is not clear which JSON in the reply is the answer; end the reply with that JSON alone"
	fragment = "the last JSON in the reply is part of a larger value that is cut off or not valid"
	echo     = "the reply repeats the JSON Schema; it must end with data that fits the schema"
)

// replies holds a schema, a reply with ´ for each backtick, and the data or the error.
var replies = [][3]string{
	{okSchema, "\ufeff {\"ok\": true}\r\n", `{"ok":true}`},
	{okSchema, `Done: {"ok": true}. See [1], {braces}, {}, {a: b}, m["k"], [a link](x) and [0, 5).`, `{"ok":true}`},
	{okSchema, "{\"ok\": true}\n\n[1]\n- [ ] todo\n- [x] I touched [\"a.go\"]", `{"ok":true}`},
	{okSchema, "´´´json\r\n{\"ok\": true, \"text\": \"´´´go\\n}\\n´´´\"}\r\n´´´\r\n", "{\"ok\":true,\"text\":\"´´´go\\n}\\n´´´\"}"},
	{okSchema, "´´´go\nif x {\n\tm := T{\"ok\": true}\n´´´\n´´´json\n{\"ok\": false}\n´´´", `{"ok":false}`},
	{okSchema, "´´´\nif x {\n´´´\n´´´\n{\n  \"ok\": false\n}\n´´´", `{"ok":false}`},
	{okSchema, "´´´json\n{\"ok\": false}\n´´´\nRun:\n´´´sh\necho '{\"ok\": true}'\n´´´", `{"ok":false}`},
	{okSchema, "´´´json\n{\"ok\": true}´´´\nNo:\n´´´json\n{\"ok\": false}´´´ it is", `{"ok":false}`},
	{okSchema, "´´´json {\"ok\": true} ´´´", `{"ok":true}`},
	{okSchema, `Sad :-[ and a stray { too. So {"ok": false}`, `{"ok":false}`},
	{okSchema, `For example {"ok": true}. Mine is {"ok": false}, sorry.`, `{"ok":false}`},

	{okSchema, "", noAnswer},
	{okSchema, "All is well [1].", noAnswer},
	{okSchema, `Like {"ok": true}. Mine: {"ok": "yes"}`, `$.ok: expected boolean, got "yes"`},
	{okSchema, `Like {"ok": true}. Mine: {"result": 1}`, `$: the field "ok" is missing`},
	{okSchema, `Like {"ok": true}. Mine: {}`, `$: the field "ok" is missing`},
	{okSchema, "Like {\"ok\": true}. Mine:\nnull", `$: expected object, got null`},
	{okSchema, "Like {\"ok\": true}.\n´´´\n[1]\n´´´", `$: expected object, got [1]`},
	{okSchema, `Like {"ok": true}. Mine is {ok: false} here`, `the last JSON in the reply, on line 1, is not valid: invalid character 'o' looking for beginning of object key string`},
	{okSchema, "Like {\"ok\": true}.\n{\"ok\": fal", `the last JSON in the reply, on line 2, is not valid: it is cut off`},
	{okSchema, "Like {\"ok\": true}.\n´´´json\n", `the last JSON in the reply, on line 3, is not valid: it is empty`},
	{okSchema, "{\"ok\": false}\nIt would be {\"ok\": true} if the tests passed.", unclear},
	{okSchema, `Here: {"inner": {"ok": true}}`, `$: the field "ok" is missing`},
	{okSchema, `Here: [{"ok": true}]`, `$: expected object, got [{"ok":true}]`},
	{okSchema, `{"items": [{"ok": true}, {"ok"`, `the last JSON in the reply, on line 1, is not valid: it is cut off`},
	{okSchema, `[1, {"ok": true}`, fragment},
	{okSchema, "{\"a\": \"x\n´´´\ny\n´´´\n\", \"b\": {\"ok\": true}}", unclear},
	{okSchema, "{\"a\": \"x\n´´´\ny\n´´´\n\", \"b\": {\"ok\": true}\n}", fragment},

	{optionalSchema, `{}`, `{}`},
	{optionalSchema, "Nothing to add:\n{}", `{}`},
	{optionalSchema, `It returns {} now.`, unclear},
	{optionalSchema, `I wrote {"port": 80} to the file.`, `the last JSON in the reply has none of the schema's fields`},

	{`"string[]"`, `Files: ["a", "b"] (see [1] and the []string in x[0])`, `["a","b"]`},
	{`"string[]"`, `Like ["a"]. Mine: []`, `[]`},
	{`"string[]"`, `Like ["a"]. Mine is [].`, unclear},
	{`"string[]"`, `Like ["a"]. Mine: [1, 2]`, `$[0]: expected string, got 1; $[1]: expected string, got 2`},
	{`"int[]"`, `They are [3, 4], as [1] says.`, `[3,4]`},
	{`"int[]"`, "[3, 4]\nSource: [1]", unclear},
	{`"int[]"`, "Like [3, 4].\n[5, 6", `the last JSON in the reply, on line 2, is not valid: it is cut off`},
	{`"int[][]"`, `So: [[1], [2`, `the last JSON in the reply, on line 1, is not valid: it is cut off`},
	{`"int"`, "There are 3 kinds.\n42\n", `42`},
	{`"int"`, "Final answer: 7", `7`},
	{`"string"`, "just words", noAnswer},
}

func outcome(data any, err error) string {
	if err != nil {
		return err.Error()
	}
	return show(data)
}

func backticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func TestParse(t *testing.T) {
	for _, c := range replies {
		if got := outcome(mustCompile(t, c[0]).Parse(backticks(c[1]))); got != backticks(c[2]) {
			t.Errorf("%s:\ngot  %s\nwant %s", c[1], got, c[2])
		}
	}
}

func TestAnEchoedPromptNeverPasses(t *testing.T) {
	for _, written := range []string{optionalSchema, `{"type": "string?"}`, `{}`, `"any"`, `"string[]"`, `"int"`} {
		s := mustCompile(t, written)
		var indented bytes.Buffer
		if err := json.Indent(&indented, s.JSON(), "", "  "); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{string(s.JSON()), indented.String()} {
			for _, ending := range []string{"Fit this: " + text, "Fit this:\n```json\n" + text + "\n```\n"} {
				if got := outcome(s.Parse("Such as\n{\"note\": \"x\"}\n[\"a\"]\n1\n" + ending)); got != echo {
					t.Errorf("%s: got %s", ending, got)
				}
			}
		}
	}
	s := mustCompile(t, optionalSchema)
	if got := outcome(s.Parse(string(s.JSON()))); got != echo {
		t.Errorf("the schema alone: got %s", got)
	}
	if got := outcome(s.Parse(string(s.JSON()) + "\n{\"note\": \"a\"}")); got != `{"note":"a"}` {
		t.Errorf("an answer after the schema: got %s", got)
	}
}

func TestTheLastAnswerCountsOnlyIfWhole(t *testing.T) {
	s := mustCompile(t, okSchema)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("{}[]\"\\`:, \nok1"))).Draw(t, "text")
		whole := value.Text(map[string]any{"a": []any{map[string]any{"ok": true}}, "ok": false, "text": text})
		frame := rapid.SampledFrom([][2]string{{"So: ", " [1]"}, {"```json\n", "\n```\n{x}"}, {"```\n", "\n```"}}).Draw(t, "frame")
		before := "Such as {\"ok\": true}.\n" + frame[0]
		if got, err := s.Parse(before + whole + frame[1]); err != nil || value.Text(got) != whole {
			t.Fatalf("got %v, %v", got, err)
		}
		cut := whole[:rapid.IntRange(1, len(whole)-1).Draw(t, "length")]
		if got, err := s.Parse(before + cut); err == nil {
			t.Fatalf("%s passed as %v", cut, got)
		}
	})
}

func TestParseExact(t *testing.T) {
	for _, c := range [][3]string{
		{okSchema, "\ufeff{\"ok\": true}\n", `{"ok":true}`},
		{okSchema, `log {"ok": true}`, `the output is not one JSON document: invalid character 'l' looking for beginning of value`},
		{okSchema, `{"ok": true} {}`, `the output is not one JSON document: more text follows the JSON value`},
		{okSchema, ``, `the output is not one JSON document: it is empty`},
		{`"int"`, `3.0`, `3`},
		{`"string"`, `"quoted" 12`, `"\"quoted\" 12"`},
		{`{"enum": ["a", "b"]}`, `c`, `$: expected one of ["a","b"], got "c"`},
	} {
		if got := outcome(mustCompile(t, c[0]).ParseExact(c[1])); got != c[2] {
			t.Errorf("%s:\ngot  %s\nwant %s", c[1], got, c[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range replies {
		f.Add(backticks(c[1]))
	}
	schemas := []*Schema{mustCompile(f, okSchema), mustCompile(f, optionalSchema), mustCompile(f, `"int[]"`), mustCompile(f, `"any"`)}
	f.Fuzz(func(t *testing.T, reply string) {
		for _, s := range schemas {
			if data, err := s.Parse(reply); err == nil && s.Validate(data) != nil {
				t.Fatalf("%v is not valid", data)
			}
			if data, err := s.Parse(reply + "\nFit this:\n" + string(s.JSON())); err == nil {
				t.Fatalf("an echo passed as %v", data)
			}
		}
	})
}

func BenchmarkParse64MiB(b *testing.B) {
	s := mustCompile(b, okSchema)
	for name, unit := range map[string]string{
		"prose": "Some words, and [a link](x).\n", "open": "[", "stray": "{ x ", "objects": `{"ok":true} `, "fences": "```json\n{\n", "citations": "[1]",
	} {
		b.Run(name, func(b *testing.B) {
			reply := strings.Repeat(unit, 64<<20/len(unit)) + "\n{\"ok\": true}"
			b.SetBytes(int64(len(reply)))
			for b.Loop() {
				_, _ = s.Parse(reply)
			}
		})
	}
}
