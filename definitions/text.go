package definitions

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// A Text is a string and its place in a file. It is zero when absent.
type Text struct {
	Value string
	Pos   Pos

	scalar bool // it is a YAML scalar; other text stands in the file byte for byte
	style  yaml.Style
}

func (t Text) present() bool { return t.Pos.File != nil }

// span returns the text between two byte offsets, less the blank lines around it.
func (f *File) span(start, end int) Text {
	text := strings.TrimRightFunc(f.Text[start:end], unicode.IsSpace)
	blank := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	skip := strings.LastIndexByte(text[:blank], '\n') + 1
	return Text{Value: text[skip:], Pos: f.pos(start + skip)}
}

// At maps a byte offset of Value to its place in the file. In a YAML scalar it
// takes time in proportion to the offset.
func (t Text) At(offset int) Pos {
	if !t.present() {
		return t.Pos
	}
	file, offset := t.Pos.File, min(max(offset, 0), len(t.Value))
	if !t.scalar {
		return file.pos(t.Pos.offset() + offset)
	}
	// YAML folds and indents white space but keeps all else in order, so the
	// nth visible character of the value is the nth of the source.
	source := t.content()
	for i, c := range t.Value {
		if i >= offset && isBlank(c) {
			break
		}
		if isBlank(c) {
			continue
		}
		size, blank := t.next(source)
		for ; blank; size, blank = t.next(source) {
			source = source[size:]
		}
		if i >= offset {
			break
		}
		source = source[size:]
	}
	return file.pos(len(file.Text) - len(source))
}

func isBlank(c rune) bool { return c == ' ' || c == '\t' || isBreak(c) }

// content returns the source from where the scalar's value starts: past its
// anchor, its tag, and its quote or block header.
func (t Text) content() string {
	source := t.Pos.rest()
	for strings.HasPrefix(source, "&") || strings.HasPrefix(source, "!") {
		source = afterWord(source)
	}
	switch {
	case t.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		_, source, _ = strings.Cut(source, "\n")
	case t.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && source != "":
		source = source[1:]
	}
	return source
}

// afterWord skips a word and the white space after it.
func afterWord(source string) string {
	return strings.TrimLeftFunc(strings.TrimLeftFunc(source, func(c rune) bool { return !isBlank(c) }), isBlank)
}

// next measures the character or escape that source starts with.
func (t Text) next(source string) (size int, blank bool) {
	switch {
	case t.style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(source, "''"):
		return 2, false
	case t.style&yaml.DoubleQuotedStyle != 0 && len(source) > 1 && source[0] == '\\':
		if kind := strings.IndexByte("xuU", source[1]); kind >= 0 {
			size = min(2+2<<kind, len(source))
			code, err := strconv.ParseInt(source[2:size], 16, 32)
			return size, err == nil && isBlank(rune(code))
		}
		c, size := utf8.DecodeRuneInString(source[1:])
		return 1 + size, isBlank(c) || strings.ContainsRune("ntNLP", c)
	}
	c, size := utf8.DecodeRuneInString(source)
	return size, isBlank(c)
}
