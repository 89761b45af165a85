package redact

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns s as text that a terminal can only show. Escape sequences are
// removed and CRLF becomes a newline. Other control characters, but for newline and
// tab, and the marks that reorder text are spelt out, as in \x07 or \u202e.
// Bytes that are not UTF-8 become U+FFFD.
func Printable(s string) string { return string(new(terminal).filter(nil, []byte(s), true)) }

// PrintableWriter returns a writer that passes on to w what Printable would give for
// the whole stream. Close flushes it, and does not close w.
func PrintableWriter(w io.Writer) io.WriteCloser {
	return &stream{w: w, filter: new(terminal).filter}
}

// sequence is how far an escape sequence has got.
type sequence int

const (
	none         sequence = iota
	escape                // after ESC
	intermediate          // as in ESC ( B
	control               // as in ESC [ 1 m
	command               // a title, link or device string, up to BEL or ESC \
)

const esc = 0x1b

type terminal struct {
	in   sequence
	held []byte // part of a character, or a CR that a newline may follow
}

func (t *terminal) filter(out, in []byte, final bool) []byte {
	if len(t.held) > 0 {
		in, t.held = append(t.held, in...), nil
	}
	for len(in) > 0 {
		if t.in == none {
			n := run(in, func(c byte) bool { return ' ' <= c && c <= '~' || c == '\n' || c == '\t' })
			if out, in = append(out, in[:n]...), in[n:]; len(in) == 0 {
				break
			}
		}
		if !final && (!utf8.FullRune(in) || string(in) == "\r") {
			t.held = append(t.held, in...)
			break
		}
		r, size := utf8.DecodeRune(in)
		switch {
		case t.swallows(r), hasPrefix(in, "\r\n"):
		case r == '\n', r == '\t':
			out = append(out, byte(r))
		case unicode.IsControl(r):
			out = fmt.Appendf(out, `\x%02x`, r)
		case unicode.Is(unicode.Bidi_Control, r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
		in = in[size:]
	}
	return out
}

// swallows reports whether r belongs to an escape sequence. None outlasts its
// line, so one that is never finished cannot hide the rest of a log.
func (t *terminal) swallows(r rune) bool {
	was := t.in
	t.in = none
	switch {
	case r == esc:
		t.in = escape
	case was == command && r != '\n':
		if r != '\a' && r != 0x9c {
			t.in = command
		}
	case was == none, r < ' ', r > '~':
		return false
	case was == escape && r == '[', was == control && r < '@':
		t.in = control
	case was == escape && strings.ContainsRune("]PX^_", r):
		t.in = command
	case r < '0':
		t.in = intermediate
	}
	return true
}
