package lsp

import (
	"slices"
	"strings"
)

// A scanner makes an outline, a line at a time.
type scanner struct {
	*outline
	blocks   []*mapping // the maps that are open, but for those in braces
	brackets []bracket
	long     *scalar // the value that lines deeper than its key carry on
	at, end  int     // what is left of the line
}

// A bracket is an open [ or {.
type bracket struct {
	closer byte
	*mapping
	key *scalar // in a map, the one whose value is being read
}

func (s *scanner) rest() string { return s.text[s.at:s.end] }

// more passes over blanks, and reports whether anything but a comment follows.
func (s *scanner) more() bool {
	s.at = s.end - len(strings.TrimLeft(s.rest(), " \t"))
	return s.at < s.end && s.text[s.at] != '#'
}

func (s *scanner) line(start, end int) {
	content := strings.TrimLeft(s.text[start:end], " \t")
	column := end - start - len(content)
	deeper := len(s.blocks) > 0 && column > s.blocks[len(s.blocks)-1].column
	switch {
	case content == "" || content[0] == '#' && (s.long == nil || !deeper):
		return
	case s.long != nil && deeper:
		s.long.end = end
		return
	case !deeper && content[0] != ']' && content[0] != '}':
		s.abandonBrackets()
	}
	if s.at, s.end, s.long = start+column, end, nil; len(s.brackets) > 0 {
		s.flow()
		return
	}
	for s.more() && (s.rest() == "-" || strings.HasPrefix(s.rest(), "- ")) {
		s.leave(s.at - start)
		s.at++
	}
	if s.more() {
		s.entry(s.at - start)
	}
}

// leave ends the blocks that are deeper than a column.
func (s *scanner) leave(column int) {
	s.blocks = slices.DeleteFunc(s.blocks, func(b *mapping) bool { return b.column > column })
}

// entry reads a key with its value, or what stands alone on a line.
func (s *scanner) entry(column int) {
	s.leave(column)
	m := &mapping{column: column}
	if n := len(s.blocks); n > 0 && s.blocks[n-1].column == column {
		m = s.blocks[n-1]
	} else if n > 0 {
		m.under = s.blocks[n-1].keys[len(s.blocks[n-1].keys)-1]
	}
	if s.opens(m.under) {
		s.flow()
		return
	}
	word := s.scalar(m.under, ":")
	if word.in = m; !s.more() || s.text[s.at] != ':' {
		word.mayBeValue = len(m.keys) == 0
		return
	}
	if m.keys = append(m.keys, word); len(m.keys) == 1 {
		s.blocks = append(s.blocks, m)
	}
	if s.at++; !s.more() {
		return
	} else if s.opens(word) {
		s.flow()
		return
	}
	s.long = s.value(word, "")
}

// opens reads a bracket, if one is next. "{{" is taken for a template that lacks its quotes.
func (s *scanner) opens(under *scalar) bool {
	kind := strings.IndexByte("[{", s.text[s.at])
	if kind < 0 || strings.HasPrefix(s.rest(), "{{") {
		return false
	}
	s.at, s.brackets = s.at+1, append(s.brackets, bracket{closer: "]}"[kind], mapping: &mapping{under: under}})
	return true
}

// flow reads within brackets, until they close or the line ends.
func (s *scanner) flow() {
	for len(s.brackets) > 0 && s.more() {
		b := &s.brackets[len(s.brackets)-1]
		under := b.under
		if b.key != nil {
			under = b.key
		}
		switch c := s.text[s.at]; {
		case c == ']' || c == '}':
			s.at, s.brackets = s.at+1, s.brackets[:len(s.brackets)-1]
		case c == ',':
			s.at, b.key = s.at+1, nil
		case c == ':':
			s.at++
		case s.opens(under):
		case b.closer == '}' && b.key == nil:
			b.key = s.scalar(under, ":,]}")
			b.key.in, b.keys = b.mapping, append(b.keys, b.key)
		default:
			s.value(under, ":,]}")
		}
	}
}

func (s *scanner) abandonBrackets() {
	for _, b := range slices.Backward(s.brackets) {
		s.mends = append(s.mends, mend{s.at, s.at, " " + string(b.closer)})
	}
	s.brackets = nil
}

func (s *scanner) value(under *scalar, stops string) *scalar {
	v := s.scalar(under, stops)
	if v.mayBeValue = true; under != nil && under.value == nil {
		under.value = v
	}
	return v
}

// scalar reads at least one byte: up to a closing quote, a comment, one of the stops or the line's end.
func (s *scanner) scalar(under *scalar, stops string) *scalar {
	text, size := s.rest(), 1
	if quote := text[0]; quote == '"' || quote == '\'' {
		for ; size < len(text) && (text[size] != quote || strings.HasPrefix(text[size:], "''")); size++ {
			if text[size] == quote || quote == '"' && text[size] == '\\' {
				size++
			}
		}
		size = min(size+1, len(text))
	} else {
		for ; size < len(text) && !strings.HasPrefix(text[size:], " #"); size++ {
			if c := text[size]; strings.IndexByte(stops, c) >= 0 && (c != ':' || size+1 == len(text) || text[size+1] == ' ') {
				break
			}
		}
	}
	word := &scalar{start: s.at, end: s.at + len(strings.TrimRight(text[:size], " \t")), under: under}
	s.at, s.scalars = s.at+size, append(s.scalars, word)
	return word
}
