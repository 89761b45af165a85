package definitions

import "testing"

func testParams(t *testing.T) Params {
	return mustParse[*Gate](t, "a.gate.md", `---
run: x
params:
  text: { required: true }
  max-n: { type: int, default: 3, min: 1, max: 5 }
  ratio: { type: number }
  dry: { type: bool }
  tags: { type: list }
  thing: { type: any }
  sizes: { type: list, enum: [1, big] }
---`).Params
}

func TestParse(t *testing.T) {
	ps := testParams(t)
	for _, c := range []struct {
		param int
		words []string
		want  any
		err   string
	}{
		{0, []string{"007"}, "007", ""},
		{0, []string{"a", "b"}, nil, `param "text" takes one value, not 2`},
		{1, []string{"04"}, 4, ""},
		{1, []string{"1.5"}, nil, `param "max-n" must be a whole number, not 1.5`},
		{1, []string{"6"}, nil, `param "max-n" must be at most 5, not 6`},
		{2, []string{"2.0"}, 2, ""},
		{2, []string{"NaN"}, nil, `param "ratio" must be a number, not "NaN"`},
		{3, []string{"false"}, false, ""},
		{3, []string{"maybe"}, nil, `param "dry" must be true or false, not "maybe"`},
		{4, []string{"a,b", "c"}, []any{"a,b", "c"}, ""},
		{4, []string{"[a-z]*, b"}, []any{"[a-z]*", "b"}, ""},
		{4, []string{`[1, "a,b"]`}, []any{1, "a,b"}, ""},
		{4, []string{""}, []any{}, ""},
		{5, []string{`{"a": 1}`}, map[string]any{"a": 1}, ""},
		{5, []string{"{a"}, "{a", ""},
		{6, []string{"1,bug"}, nil, `param "sizes" may hold only "1" or "big", not "bug"; did you mean "big"?`},
	} {
		got, err := ps[c.param].Parse(c.words)
		equal(t, c.words[0], []any{got, message(err)}, []any{c.want, c.err})
	}
}

func TestBind(t *testing.T) {
	ps := testParams(t)
	got, err := ps.Bind(map[string]any{"text": "", "max-n": nil, "tags": []string{"a"}})
	check(t, err)
	equal(t, "bound", got, map[string]any{"text": "", "max_n": 3, "ratio": nil, "dry": false, "tags": []any{"a"}, "thing": nil, "sizes": []any{}})

	_, err = ps.Bind(map[string]any{"max-n": 0, "max_n": 2, "tag": "a"})
	equal(t, "errors", message(err), `param "max-n" must be at least 1, not 0
param "max-n" is given twice
unknown param "tag"; did you mean "tags"?
param "text" is required`)
}
