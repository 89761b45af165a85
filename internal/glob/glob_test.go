package glob

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHintsRuleOutNoMatch(t *testing.T) {
	joined := func(separator string, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 4), func(s []string) string { return strings.Join(s, separator) })
	}
	patterns := joined("", "a", "b", "/", "*", "?", "**", "**/", "/**", "{a,b/}", "{,a{b,*}}", "[ab]", `\a`, ",", "{/,}")
	names := joined("/", "a", "b", "ab", "aa", "ba", ",")
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(patterns, 20, 20).Draw(t, "globs") {
			g, err := parse(text)
			if err != nil {
				continue
			}
			var s sieve
			for _, h := range g.hints() {
				s.add(h)
			}
			for _, name := range rapid.SliceOfN(names, 20, 20).Draw(t, "names") {
				if want := g.matches(name, true); s.matches(name, true) != want {
					t.Fatalf("%q matches %q: want %t", text, name, want)
				}
			}
		}
	})
}
