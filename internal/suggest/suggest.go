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
	best, limit := "", min(3, (len(word)+3)/3)
	for _, c := range candidates {
		if c == word || len(c)-len(word) > limit || len(word)-len(c) > limit {
			continue
		}
		d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(c))
		if d < len(word) && (d < limit || d == limit && (best == "" || c < best)) {
			best, limit = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
