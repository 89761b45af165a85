package expression

import (
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/expr-lang/expr/builtin"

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

func sampleScope(t testing.TB) map[string]any {
	return mustJSON(t, `{
		"params": {"rounds": 3, "max_iterations": 5, "ratio": 0.5, "name": "fleet", "tags": ["b", "a"]},
		"stages": {
			"my_stage": {"ok": true, "output": null},
			"review": {"ok": false, "output": {"verdict": "fail", "hot-spot": "x",
				"findings": [{"file": "b.go", "line": 10}, {"file": "a.go", "line": 9}, {"file": "b.go", "line": 2}]}}},
		"visit": 2, "count": 7, "date": "today", "type": "bug", "now": 1, "raw": "{{ 1 }} $(x)"}`).(map[string]any)
}

func mustParse(t testing.TB, parse func(string) (*Program, []Error), source string) *Program {
	t.Helper()
	p, errs := parse(source)
	if errs != nil {
		t.Fatalf("%s: %v", source, errs)
	}
	return p
}

// valid holds expressions with their results as JSON. Each must also pass Check.
var valid = [][2]string{
	{`params.rounds > visit and not stages.review.ok`, `true`},
	{`[count + 1, date, type, now, count([true])]`, `[8, "today", "bug", 1, 1]`},
	{`[6/2, 7/2, (6/2) % 2, [5,6,7,8][6/2], string(6/2), 2**3 % 3, (1.5+1.5) % 2, 4.0 % 3]`, `[3, 3.5, 1, 8, "3", 2, 1, 1]`},
	{`[string(1e8/10), type(round(2.4)), take([1,2,3], ceil(1.2)), sum([0.5, 1.5]) % 2]`, `["10000000", "int", [1,2], 0]`},
	{`[toJSON({a: "<", b: 6/2}), fromJSON("[9007199254740993]"), fromJSON("4.0") % 3]`, `["{\n  \"a\": \"<\",\n  \"b\": 3\n}", [9007199254740993], 1]`},
	{`[string(nil), string([1, "a"]), string({b: 1, a: 2})]`, `["", "[1,\"a\"]", "{\"a\":2,\"b\":1}"]`},
	{`let m = {d: 1, b: 2, c: 3, a: 4}; [keys(m), values(m), toPairs(m)[0]]`, `[["a","b","c","d"], [4,2,3,1], ["a",4]]`},
	{`stages.review.output.findings | groupBy(.file) | values() | map(#[0].line)`, `[9, 10]`},
	{`stages.review.output.findings | groupBy(.line) | keys()`, `[2, 9, 10]`},
	{`let g = groupBy(1..3, # > 1); [g[true], g, groupBy([], #)[1]]`, `[[2,3], {"true": [2,3], "false": [1]}, null]`},
	{`[merge({a: 1}, {b: 2}) == {a: 1, b: 2}, fromPairs([["a", 1]]).a, split("a b", " ") == ["a", "b"]]`, `[true, 1, true]`},
	{`[concat([], []) ?? "nil", uniq([1, "1", 1, [1], [1], 2/2])]`, `[[], [1, "1", [1]]]`},
	{`[stages.my_stage.output?.x[0].y, stages.my_stage.output?.x[1:], stages.my_stage.output?.x ?? "none"]`, `[null, null, "none"]`},
	{`stages.review.output.findings | sortBy(.line, "desc") | filter(.file endsWith ".go") | map(#index + .line)`, `[10, 10, 4]`},
	{`map(stages.review.output.findings, { let f = #; count(params.tags, f.file startsWith #) })`, `[1, 1, 1]`},
	{`[1 < visit + 0 < 3, true ?: false, if visit == 2 { "a" } else { 1 }, visit-1]`, `[true, true, "a", 1]`},
	{`(visit > 5 ? {a: 1} : {b: 2}).b + reduce(1..4, #acc * #, 1)`, `26`},
	{`[stages[first(keys(stages))].ok, "review" in stages, params.name == nil, params.ratio == 1]`, `[true, true, false, false]`},
	{`(date("2024-03-01") - date("2024-02-28")).Hours() + duration("90s").Milliseconds() % 7`, `49`},
	{`1..100000 | map(({n: # * 2, s: string(#)})) | filter(.n % 4 == 0) | map(.n) | uniq() | len()`, `50000`},
	{`let big = repeat("x", 64 * 1024 * 1024); indexOf(big + big + "y", "y")`, `134217728`},
}

func TestValidExpressions(t *testing.T) {
	scope := sampleScope(t)
	for _, c := range valid {
		p := mustParse(t, Parse, c[0])
		if _, errs := p.Check(TypeOf(scope)); errs != nil {
			t.Errorf("%s: %v", c[0], errs)
		}
		if got, err := p.Eval(scope); err != nil || !reflect.DeepEqual(got, mustJSON(t, c[1])) {
			t.Errorf("%s = %#v, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestEvalErrors(t *testing.T) {
	for _, c := range [][2]string{
		{`stages.my_stage.output.cause`, `cannot read cause from nil; write ?. after a value that may be missing`},
		{`params.name.x`, `cannot read x from string`},
		{`params.tags[2]`, `index out of range: 2 (list length is 2)`},
		{`params[1]`, `a key must be string, not int`},
		{`not stages.my_stage.output`, `expected bool, got nil`},
		{`upper(params.tags)`, `expected string, got list`},
		{`params + 1`, `invalid operation: object + int`},
		{`map(stages.my_stage.output, #)`, `map() needs a list, got nil`},
		{`keys(1)`, `keys() needs an object, got int`},
		{`1 / 0`, `division by zero`},
		{`1 % 0`, `division by zero`},
		{`fromJSON("{")`, `fromJSON() got text that is not JSON: unexpected EOF`},
		{`groupBy([1, "1"], #)`, `two keys are the same as text, as 1 and "1" are`},
		{`now()`, `now() is not available: a result must not depend on the clock`},
		{`len()`, `len() takes 1 argument, not 0`},
		{`1..1e10`, `it is past the limit of 10000000 list items`},
		{`0..9223372036854775807`, `it is past the limit of 10000000 list items`},
		{`let r = 1..100000; all(r, any(r, true))`, `it is past the limit of 100000000 loop steps`},
		{`repeat("xx", 1e9)`, `it is past the limit of 512 MiB of data`},
		{`reduce(1..60, [#acc, #acc], 1)`, `it is past the limit of 512 MiB of data`},
	} {
		_, err := mustParse(t, Parse, c[0]).Eval(sampleScope(t))
		if want := "cannot evaluate `" + c[0] + "`: " + c[1]; err == nil || err.Error() != want {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestDatesIgnoreTheLocalZone(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	p := mustParse(t, Parse, `[date("2024-01-01 10:00:00"), date("2024-01-01T10:00:00+02:00"), date("10 XYZ", "15 MST")]`)
	time.Local = time.UTC
	want, err := p.Eval(nil)
	time.Local = time.FixedZone("XYZ", 2*3600)
	if got, _ := p.Eval(nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v, %v", got, want, err)
	}
}

func TestEveryBuiltinIsDeclaredOrRefused(t *testing.T) {
	for _, name := range builtin.Names {
		if _, declared := signatures()[name]; declared == (name == "now" || name == "timezone") {
			t.Errorf("%s: declared is %v", name, declared)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	scope := sampleScope(t)
	p := mustParse(t, ParseTemplate, `{{ map(1..3, # * visit) }}!`)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, err := p.Eval(scope)
			if _, errs := p.Check(TypeOf(scope)); got != "[2,4,6]!" || err != nil || errs != nil {
				t.Errorf("got %v, %v, %v", got, err, errs)
			}
		})
	}
	group.Wait()
}

const typical = `Fix {{ stages.review.output.findings | filter(.line > params.rounds) | map(.file) }}, try {{ visit + 1 }}.`

func BenchmarkParseAndCheck(b *testing.B) {
	scope := TypeOf(sampleScope(b))
	for b.Loop() {
		p, _ := ParseTemplate(typical)
		p.Check(scope)
	}
}

func BenchmarkEval(b *testing.B) {
	scope := sampleScope(b)
	for name, source := range map[string]string{"condition": `{{ stages.review.output.verdict == "pass" }}`, "prompt": typical} {
		b.Run(name, func(b *testing.B) {
			p := mustParse(b, ParseTemplate, source)
			for b.Loop() {
				if _, err := p.Eval(scope); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkHostileTemplate(b *testing.B) {
	for name, unit := range map[string]string{"open": "{{", "quotes": `{{ "`, "comments": "{{ /*", "empty": "{{}}", "terms": "{{a}}"} {
		source := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				ParseTemplate(source)
			}
		})
	}
}

func TestIntsDoNotWrapRound(t *testing.T) {
	for _, source := range []string{"1e15 * 1e15 == 1e30", "9e18 + 9e18 > 9e18", "-9e18 - 9e18 < 0", "9007199254740992 + 1 == 9007199254740993"} {
		p, _ := Parse(source)
		if got, err := p.Eval(nil); got != true {
			t.Errorf("%s gives %v, %v", source, got, err)
		}
	}
}
