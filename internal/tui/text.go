package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/fleet/fleet/internal/redact"
)

// An ink is a way to show text. Only the terminal's own palette is used, and no
// background, so that every theme stays readable, light or dark.
type ink string

const (
	plain   ink = ""
	bold    ink = "1"
	faint   ink = "2"
	red     ink = "31"
	green   ink = "32"
	yellow  ink = "33"
	accent  ink = "36"
	chosen  ink = "1;36"
	alarm   ink = "1;7;31"
	request ink = "1;7;35"
	asking  ink = "35"
)

func (i ink) on(text string) string {
	if i == plain || text == "" {
		return text
	}
	return "\x1b[" + string(i) + "m" + text + "\x1b[m"
}

// clean makes text that a terminal can only show, and whose width is known.
// All text from outside this package goes through it or through oneLine.
func clean(text string) string { return strings.ReplaceAll(redact.Printable(text), "\t", "    ") }

// oneLine is clean for the start of a text, where there is one row for it.
func oneLine(text string) string {
	return strings.Join(strings.Fields(redact.Printable(text[:min(len(text), longestLine)])), " ")
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func clip(row string, width int) string { return ansi.Truncate(row, max(width, 0), "…") }

// fit clips or pads a row to exactly a width.
func fit(row string, width int) string {
	row = clip(row, width)
	return row + spaces(width-ansi.StringWidth(row))
}

// spread puts two texts at the ends of a row. The left one gives way.
func spread(left, right string, width int) string {
	return fit(left, width-ansi.StringWidth(right)-1) + " " + right
}

func wrap(text string, width int) []string {
	if ansi.StringWidth(text) > width {
		text = lipgloss.Wrap(text, max(width, 2), "")
	}
	return strings.Split(text, "\n")
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

// boxed draws a border, with a title in its top, round rows that are 4 narrower than it.
func boxed(border ink, title string, rows []string, width int) []string {
	if title != "" {
		title = " " + clip(title, width-6) + " "
	}
	rule := func(n int) string { return strings.Repeat("─", max(n, 0)) }
	box := []string{border.on("╭─") + title + border.on(rule(width-3-ansi.StringWidth(title))+"╮")}
	for _, row := range rows {
		box = append(box, border.on("│ ")+fit(row, width-4)+border.on(" │"))
	}
	return append(box, border.on("╰"+rule(width-2)+"╯"))
}

// pointed draws at most room rows of a list, around the one at an index, which it marks. At -1 it marks none.
func pointed(count, at, room int, row func(i int, name ink) string) (rows []string) {
	first := max(0, min(at-room/2, count-room))
	for i := first; i < min(count, first+room); i++ {
		if i == at {
			rows = append(rows, chosen.on("❯ ")+row(i, chosen))
		} else {
			rows = append(rows, "  "+row(i, plain))
		}
	}
	return rows
}

// step moves an index round a list. From -1 it goes to either end.
func step(at, by, count int) int { return (max(at+by, -1) + count) % count }
