package suggest

import (
	"strconv"
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	for _, c := range []struct{ word, among, meant string }{
		{"retrys", "retries timeout", "retries"},
		{"foreach", "forEach", "forEach"},
		{"fxi", "fail fix", "fix"},
		{"so", "os", "os"},
		{"test", "text best", "best"},
		{"révew", "réview", "réview"},
		{"reason", "version", ""},
		{"a", "b", ""},
		{"same", "same", ""},
	} {
		want := ""
		if c.meant != "" {
			want = "; did you mean " + strconv.Quote(c.meant) + "?"
		}
		if got := Hint(c.word, strings.Fields(c.among)); got != want {
			t.Errorf("%s: got %q, want %q", c.word, got, want)
		}
	}
}
