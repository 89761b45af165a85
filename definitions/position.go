package definitions

import (
	"sort"
	"unicode/utf8"
)

// A Pos is a place in a file. Line and Column count from 1, and Column counts characters.
type Pos struct {
	File         *File
	Line, Column int
}

// An index converts between places and byte offsets in a time that does not
// grow with the length of a line.
type index struct {
	lines []int // the number of characters before each line
	marks []int // the byte offset of every markEvery-th character
}

const markEvery = 64

// isBreak matches the line breaks of YAML, whose positions the index must share.
func isBreak(c rune) bool { return c == '\n' || c == '\u0085' || c == '\u2028' || c == '\u2029' }

func newIndex(text string) *index {
	x, chars := &index{lines: []int{0}, marks: []int{0}}, 0
	for offset, c := range text {
		if chars > 0 && chars%markEvery == 0 {
			x.marks = append(x.marks, offset)
		}
		if chars++; isBreak(c) {
			x.lines = append(x.lines, chars)
		}
	}
	return x
}

// indexed returns the file's index. Only a File made outside the package lacks one.
func (f *File) indexed() *index {
	if f.index == nil {
		return newIndex(f.Text)
	}
	return f.index
}

// pos returns the place of a byte offset.
func (f *File) pos(offset int) Pos {
	x := f.indexed()
	offset = min(max(offset, 0), len(f.Text))
	mark := sort.SearchInts(x.marks, offset+1) - 1
	chars := mark*markEvery + utf8.RuneCountInString(f.Text[x.marks[mark]:offset])
	line := sort.SearchInts(x.lines, chars+1)
	return Pos{f, line, chars - x.lines[line-1] + 1}
}

// offset returns the byte offset of a place, or the nearest one in the file.
func (p Pos) offset() int {
	x, text := p.File.indexed(), p.File.Text
	if p.Line > len(x.lines) {
		return len(text)
	}
	chars := x.lines[max(p.Line, 1)-1] + max(p.Column, 1) - 1
	mark := min(chars/markEvery, len(x.marks)-1)
	offset := x.marks[mark]
	for left := chars - mark*markEvery; left > 0 && offset < len(text); left-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

// rest returns the file's text from p on.
func (p Pos) rest() string { return p.File.Text[p.offset():] }
