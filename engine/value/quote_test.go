package value

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestQuotedTextCannotCloseItsTag(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"<", "/", "issue", "</issue>", "<issue>", ">", "\n", " ", "x", quoteOpening})
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		quoted := Quote("issue", text)
		if strings.Count(quoted, "</issue") != 1 || !strings.HasSuffix(quoted, "</issue>") {
			t.Fatalf("the tag ends early in %q", quoted)
		}
		if bare := Unquote(quoted); bare != strings.ReplaceAll(text, "</issue", "< /issue") || Quote("issue", bare) != quoted {
			t.Fatalf("%q unquotes to %q", quoted, bare)
		}
	})
}
