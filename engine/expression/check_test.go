package expression

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

var invalid = [][2]string{
	{`parms.rounds`, `0: unknown name "parms"; did you mean "params"?`},
	{`stages.review.output?.verdcit ?? ""`, `22: unknown field "verdcit" of stages.review.output; did you mean "verdict"?`},
	{`stages.review.zzz`, `14: unknown field "zzz" of stages.review (known: ok, output)`},
	{`(stages.review.output ?? {}).findings[0].fil`, `41: unknown field "fil"; did you mean "file"?`},
	{`let r = stages.review; r.okk`, `25: unknown field "okk"; did you mean "ok"?`},
	{`let total = 1; totl`, `15: unknown name "totl"; did you mean "total"?`},
	{`stages.review.output.findings | filter(.lin > 1) | map(({f: .file})) | all(#.ff == "")`,
		"40: unknown field \"lin\"; did you mean \"line\"?\n77: unknown field \"ff\"; did you mean \"f\"?"},
	{`groupBy(stages.review.output.findings, .file).x[0].lien`, `51: unknown field "lien"; did you mean "line"?`},
	{`params.name.first`, `12: cannot read field "first" of params.name: string has no fields`},
	{`params.tags.length`, `12: cannot read field "length" of params.tags: list of string has no fields; use len()`},
	{`visit[0]`, `5: cannot index int`},
	{`params.tags[true]`, `12: an index must be int, not bool`},
	{`visit == "2"`, `6: cannot compare int with string`},
	{`1 < params.name < "z"`, `2: cannot compare int with string`},
	{`visit in params.tags`, `6: cannot compare int with string`},
	{`"n" + visit`, `4: cannot add string and int; use string()`},
	{`params.tags + ["c"]`, `12: cannot add list of string and list of string; use concat()`},
	{`"a" in params.name`, `4: in is for lists and objects; for a string, write TEXT contains PART`},
	{`params.tags contains "a"`, `12: contains is for strings; for a list, write ITEM in LIST`},
	{`stages.review.output.verdict == "pas"`, `32: "pas" is not one of "pass", "fail"; did you mean "pass"?`},
	{`stages.review.output.verdict not in ["fail", "unsure"]`, `45: "unsure" is not one of "pass", "fail"`},
	{`visit ? 1 : 2`, `0: a condition must be bool, not int`},
	{`not params.tags or params.name`, "11: the operand of not must be bool, not list of string\n26: an operand of or must be bool, not string"},
	{`filter(params.tags, #)`, `20: argument 2 of filter() must be bool, not string`},
	{`map(params, #)`, `4: argument 1 of map() must be list, not object`},
	{`uper("a")`, `0: unknown function "uper"; did you mean "upper"?`},
	{`split("a")`, `0: split() takes 2 or 3 arguments, not 1`},
	{`params.name.upper()`, `12: upper is a function, not a method; write upper(x) or x | upper()`},
	{`now()`, `0: now() is not available: a result must not depend on the clock`},
	{`date("2024-01-01").Local()`, `19: Local() is not available: a result must not depend on the machine's time zone`},
	{`date("1", "2", "Local")`, `0: date() takes 1 or 2 arguments, not 3`},
	{`params.name matches "("`, "20: bad pattern: missing closing ): `(`"},
	{`map([], #x)`, `8: unknown name #x; there are #, #index and #acc, and a field is #.x`},
	{`params.max-iterations > 1`, `7: max-iterations reads as a subtraction; a - in a name is written _, as in max_iterations`},
	{`stages.my-stage.ok and visit > 1`, `7: my-stage reads as a subtraction; a - in a name is written _, as in my_stage`},
	{`params.max-iteratons`, `7: unknown field "max" of params; a - in a name is written _; did you mean "max_iterations"?`},
	{`stages.review-again.ok`, `14: unknown name "again"; a - in a name is written _, as in review_again`},
	{`stages.review.output.hot-spot`, `21: hot-spot reads as a subtraction; write ["hot-spot"]`},
	{`vist-1`, `0: unknown name "vist"; did you mean "visit"?`},
}

func TestCheckErrors(t *testing.T) {
	scope := TypeOf(sampleScope(t))
	scope.Fields["stages"].Fields["review"].Fields["output"].Fields["verdict"] = &Type{Kind: String, Enum: []any{"pass", "fail"}}
	for _, c := range invalid {
		if _, errs := mustParse(t, Parse, c[0]).Check(scope); listed(errs) != c[1] {
			t.Errorf("%s:\ngot  %s\nwant %s", c[0], listed(errs), c[1])
		}
	}
}

func TestResultTypes(t *testing.T) {
	for _, c := range [][2]string{
		{`{{ visit + 1 }}`, "int"},
		{`{{ visit / 2 }}`, "number"},
		{`#{{ visit }}`, "string"},
		{`{{ visit > 1 ? "a" : 1 }}`, "any"},
		{`{{ stages.review.output?.findings ?? [] | map(.file) }}`, "list of string"},
		{`{{ fromJSON(raw).a[0].b }}`, "any"},
	} {
		if got, errs := mustParse(t, ParseTemplate, c[0]).Check(TypeOf(sampleScope(t))); got.String() != c[1] || errs != nil {
			t.Errorf("%s: got %s, %v; want %s", c[0], got, errs, c[1])
		}
	}
}

func TestFits(t *testing.T) {
	var unknown *Type
	if !unknown.Fits(List) || !intType.Fits(Number) || !numberType.Fits(Int) || stringType.Fits(Bool) || nilType.Fits(Bool) {
		t.Error("Fits is wrong")
	}
}

// grammar gives well-typed forms of each kind: I int, N number, S string,
// B bool, F a finding, L a list of findings. The first form of each is a leaf.
var grammar = map[rune][]string{
	'I': {"visit", "count", "3", "4.0", "(I + I)", "(I * 2 / 2 % 5)", "len(L)", "len(S)", "(F).line", "round(N)", "(B ? I : I)", "sum(L, .line)", "(let v = I; v - I)", "reduce(L, #acc + .line, I)"},
	'N': {"params.ratio", "I", "(N / 4)", "(N - I)", "abs(N)", "max(N, I)", "(B ? I : N)", "(nil ?? N)"},
	'S': {"params.name", `"é"`, "(S + S)", "string(N)", "(F).file", "upper(S)", `join(map(L, .file), S)`, "toJSON(F)", "(first(keys(groupBy(L, .file))) ?? S)", "(find(L, B)?.file ?? S)"},
	'B': {"stages.review.ok", "(N < I)", "(S == S)", "(F != nil)", "(not B)", "(B and B)", "(S in params.tags)", "any(L, .line > N)", "(I in 1..3)", "(S contains S)", "(I <= N <= I)"},
	'F': {"stages.review.output.findings[0]", "{file: S, line: I}", "(last(L) ?? F)", "(B ? F : F)", "merge(F, {line: I})", "fromJSON(string(F))", "[F, F][I * 0]"},
	'L': {"stages.review.output.findings", "[]", "[F]", "filter(L, .file != S)", "(L | sortBy(.line))", "concat(L, L)", "map(L, ({file: .file, line: #index}))", "(L)[1:]", "uniq(L)", "flatten(values(groupBy(L, .line)))"},
}

func generate(t *rapid.T, kind rune, depth int) string {
	form := grammar[kind][0]
	if depth > 0 {
		form = rapid.SampledFrom(grammar[kind]).Draw(t, "form")
	}
	var out strings.Builder
	for i, r := range form {
		if grammar[r] != nil && (i == 0 || !unicode.IsLetter(rune(form[i-1]))) { // not within a function's name
			out.WriteString(generate(t, r, depth-1))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func TestWellTypedProgramsCheckAndEvaluate(t *testing.T) {
	scope := sampleScope(t)
	rapid.Check(t, func(t *rapid.T) {
		source := generate(t, rapid.SampledFrom([]rune("INSBFL")).Draw(t, "kind"), 4)
		p, errs := Parse(source)
		if errs != nil {
			t.Fatalf("%s: %v", source, errs)
		}
		inferred, errs := p.Check(TypeOf(scope))
		result, err := p.Eval(scope)
		if errs != nil || err != nil || !inferred.Fits(TypeOf(result).Kind) {
			t.Fatalf("%s: %s, %v; %v, %v", source, inferred, errs, result, err)
		}
	})
}
