package expression

import (
	"reflect"
	"strings"
	"testing"

	"github.com/expr-lang/expr/parser"
	"pgregory.net/rapid"
)

func TestPathsParseAsTheParserWould(t *testing.T) {
	if parsePath(" stages.a_1.text ") == nil {
		t.Fatal("a plain path is not taken for one")
	}
	words := append(strings.Fields("a a stages _b s2 len count nil true not in let if else matches 1 2x é $env a? a-b"), "", " a")
	rapid.Check(t, func(t *rapid.T) {
		pad := rapid.SampledFrom([]string{"", " ", "  ", "\n"})
		source := pad.Draw(t, "before") + strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 4).Draw(t, "words"), ".") + pad.Draw(t, "after")
		if got := parsePath(source); got != nil {
			if want, err := parser.Parse(source); err != nil || !reflect.DeepEqual(got, want.Node) {
				t.Fatalf("%q: got %#v; the parser gives %#v, %v", source, got, want, err)
			}
		}
	})
}
