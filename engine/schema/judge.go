package schema

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fleet/fleet/engine/expression"
)

// verdict says what a bracketed piece of a reply was meant as.
type verdict int

const (
	prose     verdict = iota // a citation, a link, a bit of code
	meant                    // an answer, valid or not
	tentative                // an answer if there is no earlier one, and else doubtful
	doubtful                 // either, and valid: to guess could be falsely green
)

// shape is what telling answers from prose needs to know of a schema.
type shape struct {
	typ         *expression.Type
	declares    func(field string) bool
	scalar      bool
	numbers     bool // a list of them
	emptyList   bool
	emptyObject bool
}

func shapeOf(s *Schema) shape {
	t := s.Type()
	return shape{
		typ:         t,
		declares:    s.declares,
		scalar:      t.Fits(expression.String) || t.Fits(expression.Number) || t.Fits(expression.Bool),
		numbers:     t == nil || t.Fits(expression.List) && t.Elem.Fits(expression.Int),
		emptyList:   s.Validate([]any{}) == nil,
		emptyObject: s.Validate(map[string]any{}) == nil,
	}
}

// candidate is a bracketed piece of a reply, in its surroundings.
type candidate struct {
	before, text, after string
	fenced              bool
}

func (c candidate) startsLine() bool {
	before := strings.TrimRight(c.before, blank)
	return before == "" || strings.HasSuffix(before, "\n")
}

func (c candidate) endsLine() bool {
	after := strings.TrimLeft(c.after, blank+".`*")
	return after == "" || after[0] == '\n'
}

// setApart reports whether c ends its line, and starts it or follows a colon.
func (c candidate) setApart() bool {
	return c.endsLine() && (c.startsLine() || strings.HasSuffix(strings.TrimRight(c.before, blank+"`*"), ":"))
}

// isCode reports whether c is an index, a Go type, a Markdown link or the like.
func (c candidate) isCode() bool {
	previous, _ := utf8.DecodeLastRuneInString(c.before)
	next, _ := utf8.DecodeRuneInString(c.after)
	return inWord(previous) || previous == ')' || previous == ']' || inWord(next) || next == '('
}

func inWord(r rune) bool {
	return r < utf8.RuneSelf && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
}

func (s shape) judge(c candidate) verdict {
	inner := strings.Trim(c.text[1:len(c.text)-1], space)
	isList := c.text[0] == '['
	switch {
	case strings.Contains(inner, `":`):
		return meant
	case c.isCode():
		return prose
	case inner == "":
		return s.judgeEmpty(c)
	case !isList || inner[0] == '{':
		return meantIf(s.opensLikeJSON(c.text, c.setApart()))
	}
	alone := c.startsLine() && c.endsLine()
	wantsList := s.typ.Fits(expression.List)
	cited := strings.Trim(inner, "0123456789") == "" // as in [1]
	switch {
	case cited && s.numbers && c.setApart() && !alone, !cited && s.numbers && startsWithNumber(c.text) && !c.setApart():
		return tentative
	case cited:
		return meantIf(alone && (c.fenced || s.numbers))
	case startsWithNumber(c.text):
		return meantIf(alone || wantsList && c.setApart())
	}
	return meantIf((alone || wantsList) && s.opensLikeJSON(c.text, alone))
}

func (s shape) judgeEmpty(c candidate) verdict {
	wanted, valid := s.typ.Fits(expression.Object), s.emptyObject
	if c.text[0] == '[' {
		wanted, valid = s.typ.Fits(expression.List), s.emptyList
	}
	switch {
	case c.startsLine() && c.endsLine(), wanted && c.setApart():
		return meant
	case valid && c.text != "[ ]": // not a check box
		return doubtful
	}
	return prose
}

func meantIf(condition bool) verdict {
	if condition {
		return meant
	}
	return prose
}

// opensLikeJSON reports whether text, which starts with a bracket, begins as an
// attempt at JSON would. A key without quotes counts if the schema declares
// it, or if the text is set apart from prose.
func (s shape) opensLikeJSON(text string, apart bool) bool {
	for text[0] == '[' { // the innermost of [[{ decides
		inner := strings.TrimLeft(text[1:], space)
		if strings.HasPrefix(inner, "[") && (startsWithNumber(inner) || strings.HasPrefix(inner, "[]")) {
			return true
		}
		if !strings.HasPrefix(inner, "[") && !strings.HasPrefix(inner, "{") {
			break
		}
		text = inner
	}
	rest := strings.TrimLeft(text[1:], space)
	after := strings.TrimLeftFunc(rest, inWord)
	word := rest[:len(rest)-len(after)]
	switch {
	case rest == "" || rest[0] == '"' || rest[0] == '\'':
		return true
	case text[0] == '[':
		return (word == "true" || word == "false" || word == "null") && !strings.HasPrefix(after, " ")
	}
	return rest[0] == '}' || strings.HasPrefix(after, ":") && (apart || s.declares(word))
}

func startsWithNumber(list string) bool {
	rest := strings.TrimLeft(list[1:], space+"-")
	after := strings.TrimLeft(rest, "0123456789.eE+-")
	return list[0] == '[' && rest != "" && unicode.IsDigit(rune(rest[0])) && (after == "" || strings.IndexByte(",]\r\n", after[0]) >= 0)
}
