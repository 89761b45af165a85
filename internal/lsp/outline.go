package lsp

import (
	"slices"
	"strings"
)

// An outline is the keys and values of frontmatter, read by indentation and brackets alone.
// Unlike a YAML parser it reads every text, however unfinished.
type outline struct {
	text    string
	scalars []*scalar // in order
	body    int       // where the frontmatter's closing line starts
	mends   []mend    // what would close its open brackets
}

// A scalar is a key or a value. A lone word that starts a list's item or a map may yet become either.
type scalar struct {
	start, end int
	under      *scalar  // the key that it is in, through any lists
	in         *mapping // the map of which it may be a key, or nil
	mayBeValue bool
	value      *scalar // of a key: the first that stands directly under it
}

type mapping struct {
	under  *scalar
	keys   []*scalar
	column int // at which its keys line up, unless it is in braces
}

// A mend is a text that takes the place of a span.
type mend struct {
	start, end int
	text       string
}

// newOutline reads a file's frontmatter, or all of a plain YAML file.
func newOutline(text string, plain bool) *outline {
	s := &scanner{outline: &outline{text: text, body: len(text)}}
	offset, inside := 0, plain
	for line := range strings.Lines(text) {
		switch content := strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \t\n"); {
		case content == "---" && !plain && inside, content != "---" && content != "" && !inside:
			s.body = offset
			s.abandonBrackets()
			return s.outline
		case content == "---":
			inside = true
		default:
			s.line(offset, offset+len(strings.TrimRight(line, " \t\n")))
		}
		offset += len(line)
	}
	if s.abandonBrackets(); !plain {
		s.mends = append(s.mends, mend{len(text), len(text), "\n---\n"})
	}
	return s.outline
}

// word returns a scalar's text without its quotes, or "" for nil.
func (o *outline) word(s *scalar) string {
	if s == nil {
		return ""
	}
	return strings.Trim(o.text[s.start:s.end], `"'`)
}

// path returns the keys that lead to a scalar.
func (o *outline) path(s *scalar) (keys []string) {
	for key := s.under; key != nil; key = key.under {
		keys = append(keys, o.word(key))
	}
	slices.Reverse(keys)
	return keys
}

// at returns the scalar that holds or ends at an offset, or nil.
func (o *outline) at(offset int) *scalar {
	if i := slices.IndexFunc(o.scalars, func(s *scalar) bool { return s.start <= offset && offset <= s.end }); i >= 0 {
		return o.scalars[i]
	}
	return nil
}

// get returns the value of a map's key, or nil.
func (o *outline) get(m *mapping, key string) *scalar {
	for _, k := range m.keys {
		if o.word(k) == key {
			return k.value
		}
	}
	return nil
}

// keysOf returns the keys that stand directly under one of the top level.
func (o *outline) keysOf(top string) (keys []*scalar) {
	for _, s := range o.scalars {
		if !s.mayBeValue && s.under != nil && s.under.under == nil && o.word(s.under) == top {
			keys = append(keys, s)
		}
	}
	return keys
}
