package redact

import (
	"bytes"
	"cmp"
	"slices"
)

const (
	// Mark stands in for a secret.
	Mark = "[redacted]"
	// lookAhead is the longest token, or line of a key, that is seen whole.
	lookAhead = 16 << 10
)

type span struct{ start, end int }

// scanner finds secrets in a stream. It judges a position only once it has the rest
// of the line, or as much of it as can matter, so chunks make no difference.
// All positions are in text.
type scanner struct {
	*Redactor
	byWord   bool
	text     []byte
	judged   int    // everything before this has been passed on or hidden
	found    []span // secrets that have not been reached yet
	hidden   int    // the end of the last secret that was reached
	shapeEnd int    // the end of the last token or key, inside which no other is sought
	inKey    bool   // the line after shapeEnd may be more of a key
}

func (s *scanner) filter(out, in []byte, final bool) []byte {
	s.text = append(s.text, in...)
	reach := max(lookAhead, s.longest)
	limit := len(s.text) - reach
	sure := s.judged
	if newline := bytes.LastIndexByte(in, '\n'); newline >= 0 {
		sure = len(s.text) - len(in) + newline + 1
	}
	if space := bytes.LastIndexByte(in, ' '); s.byWord && space >= 0 {
		sure = s.wordsEnd(sure, len(s.text)-len(in)+space+1)
	}
	switch {
	case final:
		limit = len(s.text)
	case sure > s.judged:
		limit = max(limit, sure)
	case limit < reach: // too little to be worth moving the rest
		return out
	}

	s.followKey(final)
	for i := s.judged; ; i++ {
		if s.inKey { // the newline after a key's line goes with the key, if that goes on
			limit = min(limit, s.shapeEnd)
		}
		if i = s.triggers.next(s.text, i); i >= limit {
			break
		}
		s.judge(i)
		s.followKey(final)
	}
	out = s.emit(out, limit)
	s.forget(max(0, limit-lookBehind))
	return out
}

// wordsEnd returns how much of the words up to end can be judged without the rest of their
// line: all that is before the start of a key, or of a secret that has spaces in it.
func (s *scanner) wordsEnd(i, end int) int {
	for ; i < end; i++ {
		rest := s.text[i:]
		begins := func(secret string) bool { return len(rest) < len(secret) && hasPrefix(rest, secret[:len(rest)]) }
		if hasPrefix(rest, keyPrefix) || slices.ContainsFunc(s.secrets, begins) {
			break
		}
	}
	return i
}

// judge notes the secrets that begin at i.
func (s *scanner) judge(i int) {
	for _, secret := range s.secrets {
		if hasPrefix(s.text[i:], secret) {
			s.found = append(s.found, span{i, i + len(secret)})
		}
	}
	if i < s.shapeEnd {
		return
	}
	ahead := s.ahead(i)
	if n := token(s.text[:i], ahead); n > 0 {
		s.hideShape(i, i+n)
	} else if password, ok := urlPassword(ahead); ok {
		s.found = append(s.found, span{i + password.start, i + password.end})
	} else if opensKey(ahead) {
		s.hideKeyLine(i, i)
	}
}

func (s *scanner) ahead(i int) []byte { return s.text[i:min(len(s.text), i+lookAhead)] }

func (s *scanner) hideShape(start, end int) {
	s.found, s.shapeEnd = append(s.found, span{start, end}), end
}

// hideKeyLine hides from start to where the key, or else the line at i, ends.
func (s *scanner) hideKeyLine(start, i int) {
	line, _, whole := bytes.Cut(s.ahead(i), []byte("\n"))
	end := closesKey(line)
	if s.inKey = end < 0 && whole; end < 0 {
		end = len(line)
	}
	s.hideShape(start, i+end)
}

// followKey hides the further lines of a key, as far as they have arrived.
func (s *scanner) followKey(final bool) {
	for s.inKey {
		next := s.shapeEnd + 1
		line, _, whole := bytes.Cut(s.ahead(next), []byte("\n"))
		if !whole && !final && len(line) < lookAhead {
			return
		}
		if s.inKey = next < len(s.text) && (closesKey(line) >= 0 || continuesKey(line)); s.inKey {
			s.hideKeyLine(s.shapeEnd-1, next) // the overlap joins it to the line above
		}
	}
}

// emit passes on the text up to limit, with a mark for each stretch of secrets.
func (s *scanner) emit(out []byte, limit int) []byte {
	slices.SortFunc(s.found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	from := max(s.judged, s.hidden)
	for ; len(s.found) > 0 && s.found[0].start < limit; s.found = s.found[1:] {
		secret := s.found[0]
		if secret.start >= s.hidden {
			out = append(append(out, s.text[from:secret.start]...), Mark...)
		}
		s.hidden = max(s.hidden, secret.end)
		from = s.hidden
	}
	s.judged = limit
	return append(out, s.text[min(from, limit):limit]...)
}

// forget drops the first n bytes of text.
func (s *scanner) forget(n int) {
	s.text = s.text[:copy(s.text, s.text[n:])]
	s.judged, s.hidden, s.shapeEnd = s.judged-n, max(0, s.hidden-n), max(0, s.shapeEnd-n)
	for i, secret := range s.found {
		s.found[i] = span{secret.start - n, secret.end - n}
	}
}
