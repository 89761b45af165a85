package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/internal/complete"
	"github.com/fleet/fleet/internal/coordinator"
)

// A menu offers what could end a slash command's last word. It is a message too.
type menu struct {
	line    string // that it was made for
	items   []complete.Candidate
	command coordinator.Command // the line's, once its name is whole
	at      int                 // -1 while Enter would send the line as it is
}

// exits are the terminal's own commands.
var exits = []coordinator.Command{{Name: "exit", Help: "Leave; the session can be resumed."}, {Name: "quit", Help: "The same as /exit."}}

func hasMenu(line string) bool { return strings.HasPrefix(line, "/") && !strings.Contains(line, "\n") }

// newMenu may read files.
func newMenu(s Session, line string) menu {
	m := menu{line: line, at: -1}
	name, _, hasArgs := strings.Cut(line[1:], " ")
	var first, others []complete.Candidate
	for _, c := range slices.Concat(s.Commands(), exits) {
		switch item := (complete.Candidate{Word: "/" + c.Name, Help: c.Help}); {
		case c.Name == name:
			m.command, first = c, slices.Insert(first, 0, item)
		case strings.HasPrefix(c.Name, name):
			first = append(first, item)
		case strings.Contains(c.Name, name):
			others = append(others, item)
		}
	}
	if hasArgs {
		m.items = s.Complete(line)
	} else if m.items = slices.Concat(first, others); m.command.Name == "" && len(m.items) > 0 {
		m.at = 0
	}
	m.items = slices.DeleteFunc(m.items, func(c complete.Candidate) bool { return clean(c.Word) != c.Word })
	return m
}

// completed returns the line with the item that is marked, or else the first.
func (m menu) completed() string {
	word := m.items[max(m.at, 0)].Word
	return m.line[:strings.LastIndexByte(m.line, ' ')+1] + shellquote.Join(word) + " "
}

func (m menu) view(width, room int) []string {
	column := 0
	for _, item := range m.items {
		column = max(column, min(ansi.StringWidth(item.Word), width/2))
	}
	rows := pointed(len(m.items), m.at, room, func(i int, name ink) string {
		return fit(name.on(oneLine(m.items[i].Word)), column) + "  " + faint.on(oneLine(m.items[i].Help))
	})
	if len(m.items) > room {
		rows[room-1] = spread(rows[room-1], faint.on(fmt.Sprintf(" %d/%d", max(m.at, 0)+1, len(m.items))), width)
	}
	if c := m.command; c.Name != "" && (c.Args != "" || len(rows) == 0) {
		usage := line{lead: "  ", text: oneLine("/" + c.Name + " " + c.Args), ink: accent}.rows(width)
		if usage = usage[:min(len(usage), 2)]; strings.Contains(m.line, " ") { // else the list has it
			usage = append(usage, "  "+faint.on(oneLine(c.Help)))
		}
		rows = append(usage, rows...)
	}
	return rows
}
