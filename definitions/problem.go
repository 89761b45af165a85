package definitions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Problem is an error or a warning at a place in a file.
type Problem struct {
	Pos     Pos
	Message string
	Warning bool
}

// Error gives "path:line:column: message", then the source line and a caret.
// The result is safe to print on a terminal.
func (p Problem) Error() string {
	message := p.Message
	if p.Warning {
		message = "warning: " + message
	}
	if p.Pos.File == nil {
		return harmless(message)
	}
	return harmless(fmt.Sprintf("%s:%d:%d: %s%s", p.Pos.File.Path, p.Pos.Line, p.Pos.Column, message, excerpt(p.Pos)))
}

// excerpt shows the line of pos, clipped around it, over a caret.
func excerpt(pos Pos) string {
	const before, width, indent = 80, 120, "\n    "
	if pos.File.Text == "" {
		return ""
	}
	first := max(pos.Column-before, 1)
	var line []rune
	if first > 1 {
		line = append(line, '…')
	}
	caret := strings.Repeat(" ", len(line)+max(pos.Column-first, 0)) + "^"
	for _, c := range (Pos{pos.File, pos.Line, first}).rest() {
		if isBreak(c) {
			break
		}
		if len(line) == width {
			line = append(line, '…')
			break
		}
		line = append(line, c)
	}
	return indent + string(line) + indent + caret
}

// harmless replaces each character that a terminal would obey with one that it shows.
func harmless(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '\t':
			return ' '
		case c == '\n' || unicode.IsGraphic(c):
			return c
		}
		return unicode.ReplacementChar
	}, text)
}

// Problems is a list of problems, and an error that shows them all.
type Problems []Problem

func (ps Problems) Error() string {
	shown := make([]string, len(ps))
	for i, p := range ps {
		shown[i] = p.Error()
	}
	return strings.Join(shown, "\n")
}

// Errorf adds an error.
func (ps *Problems) Errorf(pos Pos, format string, args ...any) {
	*ps = append(*ps, Problem{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning.
func (ps *Problems) Warnf(pos Pos, format string, args ...any) {
	*ps = append(*ps, Problem{Pos: pos, Message: fmt.Sprintf(format, args...), Warning: true})
}

// Err returns the sorted problems if one of them is not a warning, and else nil.
func (ps Problems) Err() error {
	if slices.ContainsFunc(ps, func(p Problem) bool { return !p.Warning }) {
		return ps.Sorted()
	}
	return nil
}

// Sorted returns the problems in order of place, without duplicates.
func (ps Problems) Sorted() Problems {
	var sorted Problems
	seen := make(map[Problem]bool, len(ps))
	for _, p := range ps {
		if !seen[p] {
			seen[p] = true
			sorted = append(sorted, p)
		}
	}
	slices.SortStableFunc(sorted, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.path(), b.path()), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return sorted
}

func (p Problem) path() string {
	if p.Pos.File == nil {
		return ""
	}
	return p.Pos.File.Path
}
