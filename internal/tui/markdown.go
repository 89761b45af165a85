package tui

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

var (
	span    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]+`|\\*\\*[^*\\s][^*]*\\*\\*") })
	heading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#{1,6} `) })
	bullet  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,12}([-*+>]|\d{1,3}[.)]) `) })
)

// markdown sets a clean reply line by line, so that half of one looks as it will when
// whole. It drops only marks: a link's address and any HTML stay in sight.
func markdown(text string) (lines []line) {
	source := strings.Split(strings.Trim(text, "\n"), "\n")
	fence := ""
	for i := 0; i < len(source); i++ {
		text, trimmed := source[i], strings.TrimSpace(source[i])
		l := line{lead: "  ", prose: true}
		switch {
		case fence != "" && strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "":
			fence = ""
			continue
		case fence != "":
			l = line{lead: "  " + faint.on("│ ")}
		case strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"):
			text = strings.TrimLeft(trimmed, "`")
			if fence = strings.TrimSuffix(trimmed, text); text == "" {
				continue
			}
			l = line{lead: "  " + faint.on("╭ "), ink: faint}
		case isTableRow(text):
			first := i
			for i+1 < len(source) && isTableRow(source[i+1]) {
				i++
			}
			lines = append(lines, table(source[first:i+1])...)
			continue
		case heading().MatchString(text):
			l, text = line{lead: "  ", ink: bold}, strings.TrimLeft(text, "# ")
		default:
			mark := bullet().FindString(text)
			l.lead, text = "  "+faint.on(bulletFor(mark)), text[len(mark):]
		}
		lines = append(lines, l.filled(text)...)
	}
	if len(lines) > 0 {
		lines[0].lead = "● " + lines[0].lead[2:]
	}
	return lines
}

func bulletFor(mark string) string {
	indent := spaces(len(mark) - 2)
	switch strings.TrimSpace(mark) {
	case "-", "*", "+":
		return indent + "• "
	case ">":
		return indent + "▎ "
	}
	return mark
}

func emphasised(text string) string {
	return span().ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '`' {
			return accent.on(strings.Trim(found, "`"))
		}
		return bold.on(strings.Trim(found, "*"))
	})
}

func isTableRow(text string) bool {
	return len(text) > 2 && len(text) <= longestLine && text[0] == '|' && strings.HasSuffix(text, "|")
}

// table lines up the columns of a table's rows.
func table(source []string) (lines []line) {
	const widest = 40 // a longer cell pushes its own row along, and no other
	var widths []int
	cells := make([][]string, len(source))
	for i, row := range source {
		if i == 1 && strings.Trim(row, "|-: ") == "" {
			continue
		}
		for column, cell := range strings.Split(row[1:len(row)-1], "|") {
			cell = emphasised(strings.TrimSpace(cell))
			if cells[i] = append(cells[i], cell); column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], min(ansi.StringWidth(cell), widest))
		}
	}
	for _, row := range cells {
		for column, cell := range row {
			row[column] = cell + spaces(widths[column]-ansi.StringWidth(cell))
		}
		l := line{lead: "  ", table: true, text: strings.TrimRight(strings.Join(row, "  "), " ")}
		if row == nil {
			for _, width := range widths {
				l.text += strings.Repeat("─", width) + "  "
			}
			l = line{lead: "  ", text: strings.TrimSpace(l.text), ink: faint, brief: true}
		}
		lines = append(lines, l)
	}
	return lines
}
