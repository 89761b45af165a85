package glob

import (
	"slices"
	"strings"
)

// maxHints bounds the work of spelling out a pattern's alternatives.
const maxHints = 256

// A hint is the plain text that one alternative of a glob needs. Checking that
// rules out most names at a small part of the cost of matching them.
type hint struct {
	*glob
	head, middle, tail string
}

func (h hint) fits(subject string) bool {
	return strings.HasSuffix(subject, h.tail) && strings.HasPrefix(subject, h.head) && strings.Contains(subject, h.middle)
}

// hints returns hints of which one fits whatever the glob matches.
func (g *glob) hints() (hints []hint) {
	for pending := []string{g.pattern}; len(pending) > 0; pending = pending[1:] {
		if len(hints)+len(pending) > maxHints || strings.ContainsAny(g.pattern, `[\`) {
			return []hint{{glob: g}}
		}
		inner, after, _ := strings.Cut(pending[0], "}")
		if open := strings.LastIndexByte(inner, '{'); open >= 0 {
			for choice := range strings.SplitSeq(inner[open+1:], ",") {
				pending = append(pending, inner[:open]+choice+after)
			}
			continue
		}
		pieces := strings.Split(strings.ReplaceAll(pending[0], "?", "*"), "*")
		for i := range pieces {
			pieces[i] = strings.Trim(pieces[i], "/") // "**" can stand for no folder at all
		}
		longest := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
		hints = append(hints, hint{g, pieces[0], longest, pieces[len(pieces)-1]})
	}
	return hints
}

// A sieve sorts hints by the first or the last byte that they need.
type sieve struct {
	byFirst, byLast [256][]hint
	others          []hint
}

func (s *sieve) add(h hint) {
	switch {
	case h.head != "":
		s.byFirst[h.head[0]] = append(s.byFirst[h.head[0]], h)
	case h.tail != "":
		s.byLast[h.tail[len(h.tail)-1]] = append(s.byLast[h.tail[len(h.tail)-1]], h)
	default:
		s.others = append(s.others, h)
	}
}

// matches reports whether any of its globs matches a subject.
func (s *sieve) matches(subject string, isFolder bool) bool {
	try := func(h hint) bool { return h.fits(subject) && h.matches(subject, isFolder) }
	return subject != "" && (slices.ContainsFunc(s.byFirst[subject[0]], try) ||
		slices.ContainsFunc(s.byLast[subject[len(subject)-1]], try) || slices.ContainsFunc(s.others, try))
}
