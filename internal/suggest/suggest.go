// Package suggest finds the name that a misspelling most likely meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean "x"?` for the candidate closest to word, or ""
// if none is close. Ties go to the candidate that sorts first.
func Hint(word string, candidates []string) string {
	best, limit := "", min(3, (len(word)+2)/3)
	lower := strings.ToLower(word)
	for _, c := range candidates {
		if c == word || len(c)-len(word) > limit || len(word)-len(c) > limit {
			continue
		}
		d := distance(lower, strings.ToLower(c))
		if d < len(word) && (d < limit || d == limit && (best == "" || c < best)) {
			best, limit = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts edits. If one swap of neighbours is all that differs, that is one.
func distance(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(a, b)
}

// maxListed is how many names a message spells out.
const maxListed = 12

// Known returns " (known: a, b)" if there are a few names, and else "".
func Known(names []string) string {
	if len(names) == 0 || len(names) > maxListed {
		return ""
	}
	return " (known: " + strings.Join(names, ", ") + ")"
}
