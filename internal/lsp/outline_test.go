package lsp

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func scraps() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"---\n", "\n", "\n  ", " ", "\t", "- ", "-", "stages", "name", ": ", ":", "[", "]", "{", "}", "{{", ",", `"`, "'", `\`, " #", "|", "😀", "é"})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 60), func(parts []string) string { return "---\n" + strings.Join(parts, "") })
}

func TestAnyTextHasAnOutline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := scraps().Draw(t, "before"), scraps().Draw(t, "after")[4:]
		c := &cursor{outline: newOutline(before+marker+after, false), offset: len(before)}
		done := 0
		for _, s := range c.scalars {
			if s.start < done || s.end <= s.start || s.end > c.body {
				t.Fatalf("a scalar spans %d to %d, after %d", s.start, s.end, done)
			}
			done = s.end
		}
		c.scalar = c.at(c.offset)
		for s := range c.stages() {
			if strings.Contains(s.name+s.help, marker) {
				t.Fatalf("the marker shows in %v", s)
			}
		}
		if !strings.Contains(c.mended(), marker) {
			t.Fatalf("the marker is lost from %q", c.mended())
		}
	})
}

func TestPositionsLeadBackToTheirOffsets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPage(scraps().Draw(t, "text"))
		for offset := range len(p.text) + 1 {
			if utf8.ValidString(p.text[:offset]) && p.offset(p.position(offset)) != offset {
				t.Fatalf("%d is at %v, which is %d", offset, p.position(offset), p.offset(p.position(offset)))
			}
		}
	})
}
