package expression

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func listed(errs []Error) string {
	lines := make([]string, len(errs))
	for i, e := range errs {
		lines[i] = fmt.Sprintf("%d: %s", e.Offset, e.Message)
	}
	return strings.Join(lines, "\n")
}

func TestParseErrors(t *testing.T) {
	for _, c := range [][2]string{
		{` {{ a }}`, `1: this is an expression, not a template: drop the {{ }}`},
		{`a == {{ b }}`, `5: this is an expression, not a template: drop the {{ }}`},
		{` `, `0: the expression is empty`},
		{`a + `, `3: the expression ends too soon`},
		{`"é" = 1`, `5: unexpected "="; to compare, write ==`},
		{`map(a, {b: #})`, `9: unexpected ":"; an object made by a closure needs parentheses, as in map(list, ({key: .field}))`},
		{`a b`, `2: unexpected "b"`},
		{`"abc`, `4: the string is not closed`},
		{`1 + $env.a`, `4: $env is not available; name what you read`},
		{strings.Repeat("(", 40) + "a" + strings.Repeat(" ?: b)", 40), `0: the expression is past the limit of 10000 parts`},
	} {
		if _, errs := Parse(c[0]); listed(errs) != c[1] {
			t.Errorf("%s:\ngot  %s\nwant %s", c[0], listed(errs), c[1])
		}
	}
}

func TestTemplates(t *testing.T) {
	for _, c := range [][2]string{
		{``, `""`},
		{`plain }} text`, `"plain }} text"`},
		{`{{ params.tags }}`, `["b", "a"]`},
		{`{{visit}}`, `2`},
		{`{{ nil }}`, `null`},
		{` {{ visit }}`, `" 2"`},
		{`{{ visit }}{{ nil }}{{ params.tags }}`, `"2[\"b\",\"a\"]"`},
		{`{{ "{{" }} a {{ '}}' }} {{ "\"}}" }} {{ ` + "`}}\\`" + ` }}`, `"{{ a }} \"}} }}\\"`},
		{`{{ {a: {b: 1}} }}`, `{"a": {"b": 1}}`},
		{`{{{a: 1}}}`, `{"a": 1}`},
		{`{"n":{{ visit }}}`, `"{\"n\":2}"`},
		{`{{ 1 /* it's }} */ }}{{ 2 // it's }}`, `"12"`},
		{`> {{ raw }}`, `"> {{ 1 }} $(x)"`},
	} {
		p := mustParse(t, ParseTemplate, c[0])
		if got, err := p.Eval(sampleScope(t)); err != nil || !reflect.DeepEqual(got, mustJSON(t, c[1])) {
			t.Errorf("%s = %#v, %v; want %s", c[0], got, err, c[1])
		}
		if text, ok := p.Literal(); ok == strings.Contains(c[0], "{{") || ok && text != c[0] {
			t.Errorf("%s: Literal() = %q, %v", c[0], text, ok)
		}
	}
}

func TestTemplateErrorsComeTogether(t *testing.T) {
	_, errs := ParseTemplate("é {{ a b }} {{ open\n{{}} {{ 1 + }}")
	want := `8: unexpected "b"
13: this {{ is not closed; for the braces themselves, write {{ "{{" }}
23: the expression is empty
32: the expression ends too soon`
	if listed(errs) != want {
		t.Errorf("got\n%s", listed(errs))
	}
}

func TestReads(t *testing.T) {
	for _, c := range [][2]string{
		{`{{ stages.a.output?.x[0].y }}`, `[{[stages a output x] 3}]`},
		{`é{{ "é" + stages["a"].ok }}`, `[{[stages a ok] 12}]`},
		{`{{ stages[k].ok }}{{ stages }}`, `[{[stages] 3} {[k] 10} {[stages] 21}]`},
		{`{{ let s = run; s.diff }}`, `[{[run] 11}]`},
		{`{{ (let a = a.b; a.c) + a.d }}`, `[{[a b] 12} {[a d] 24}]`},
		{`{{ map(xs, .a + #.b + y) }}`, `[{[xs] 7} {[y] 22}]`},
		{`{{ 1 < a.b < (c ?? d).e }}`, `[{[a b] 7} {[c] 14} {[d] 19}]`},
		{`{{ (a?.b).c.Hours() }}`, `[{[a b c] 4}]`},
	} {
		if got := fmt.Sprint(mustParse(t, ParseTemplate, c[0]).Reads()); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, c := range valid[:len(valid)-2] { // the last two are slow
		f.Add("é {{ " + c[0] + " }}")
	}
	for _, c := range invalid {
		f.Add("{{" + c[0] + "}}")
	}
	f.Add(`{{ "}} {{ /* {{ '\`)
	scope := sampleScope(f)
	types := TypeOf(scope)
	f.Fuzz(func(t *testing.T, source string) {
		p, errs := ParseTemplate(source)
		if errs == nil {
			_, errs = p.Check(types)
			first, err := p.Eval(scope)
			again, errAgain := p.Eval(scope)
			if !reflect.DeepEqual(first, again) || fmt.Sprint(err) != fmt.Sprint(errAgain) {
				t.Fatalf("got %v, %v and then %v, %v", first, err, again, errAgain)
			}
			if err != nil && (strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "goroutine ")) {
				t.Fatalf("unreadable error: %v", err)
			}
		}
		for _, e := range errs {
			if e.Offset < 0 || e.Offset > len(source) || e.Message == "" || strings.Contains(e.Message, "\n") ||
				utf8.ValidString(source) && !utf8.ValidString(source[:e.Offset]) {
				t.Fatalf("bad error %#v", e)
			}
		}
	})
}

func TestLineBreakInAString(t *testing.T) {
	_, errs := ParseTemplate("{{ join(xs, '\n') }}")
	if want := `a string in this {{ holds a line break; within YAML's double quotes, write \\n for \n`; len(errs) != 1 || errs[0].Message != want {
		t.Errorf("got %v", errs)
	}
}
