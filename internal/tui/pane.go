package tui

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// longestLine is the most bytes in a line. Longer ones are split, which bounds the cost of a frame.
const longestLine = 4000

// A line is a line of text before it is wrapped.
type line struct {
	lead  string // goes before its first row; the others are indented to match
	text  string
	ink   ink
	prose bool // has inline Markdown
	brief bool // is clipped to one row
	table bool // may have columns, of which the last wraps by itself
}

// filled returns lines like l for each line of a clean text. Only the first has the lead.
func (l line) filled(text string) (lines []line) {
	indent := spaces(ansi.StringWidth(l.lead))
	for rest := range strings.SplitSeq(text, "\n") {
		for first := true; first || rest != ""; first = false {
			end := min(len(rest), longestLine)
			for end < len(rest) && !utf8.RuneStart(rest[end]) {
				end--
			}
			l.text, rest = rest[:end], rest[end:]
			lines = append(lines, l)
			l.lead = indent
		}
	}
	return lines
}

func (l line) rows(width int) []string {
	if gap := strings.LastIndex(l.text, "  ") + 2; l.table && gap > 2 && ansi.StringWidth(l.lead+l.text[:gap]) < width*2/3 {
		l.lead, l.text = l.lead+l.text[:gap], l.text[gap:]
	}
	text, indent := l.ink.on(l.text), ansi.StringWidth(l.lead)
	if l.prose {
		text = emphasised(l.text)
	}
	if l.brief {
		return []string{clip(l.lead+text, width)}
	}
	rows, lead := wrap(text, width-indent), l.lead
	for i := range rows {
		rows[i], lead = lead+rows[i], spaces(indent)
	}
	return rows
}

// A place is a row of a pane.
type place struct{ line, row int }

func (a place) before(b place) bool { return a.line < b.line || a.line == b.line && a.row < b.row }

// A pane scrolls through lines. It wraps only those in sight, so neither a frame
// nor a resize costs more as they grow.
type pane struct {
	lines         []line
	width, height int
	held          bool // it shows from top on, rather than following the end
	top           place
}

// forget drops the oldest lines once there are well over limit, and reports whether it did.
func (p *pane) forget(limit int) bool {
	extra := len(p.lines) - limit
	if extra <= limit/4 {
		return false
	}
	p.lines = slices.Delete(p.lines, 0, extra)
	if p.top.line -= extra; p.top.line < 0 {
		p.top = place{}
	}
	return true
}

// moved returns the place some rows below another, or above it.
func (p *pane) moved(at place, rows int) place {
	at.row += rows
	for at.row < 0 && at.line > 0 {
		at.line--
		at.row += len(p.lines[at.line].rows(p.width))
	}
	for at.row > 0 && at.line < len(p.lines) {
		height := len(p.lines[at.line].rows(p.width))
		if at.row < height {
			break
		}
		at = place{at.line + 1, at.row - height}
	}
	return place{at.line, max(at.row, 0)}
}

// first returns the first place in sight. A pane that reaches its end follows it again.
func (p *pane) first() place {
	end := p.moved(place{line: len(p.lines)}, -p.height)
	if p.held = p.held && p.top.before(end); p.held {
		return p.top
	}
	return end
}

func (p *pane) scroll(rows int) { p.top, p.held = p.moved(p.first(), rows), true }

// view returns exactly height rows.
func (p *pane) view(width, height int) []string {
	p.width, p.height = width, height
	var rows []string
	for at := p.first(); at.line < len(p.lines) && len(rows) < height; at = (place{line: at.line + 1}) {
		all := p.lines[at.line].rows(width)
		rows = append(rows, all[min(at.row, len(all)):]...)
	}
	return append(rows, make([]string, height)...)[:height]
}
