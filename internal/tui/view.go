package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	wideFrom   = 120 // columns, from which the workers have a panel
	panelWidth = 38
	spinEvery  = 120 * time.Millisecond
)

// View stacks the conversation, what is going on, the input, and a menu or the status
// line. The conversation gets the rows that are left.
func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	if m.width == 0 {
		return view
	}
	room := max(m.height/4, 2) // for any one list
	m.input.Placeholder = m.placeholder()
	above := slices.Concat(m.activity(room), m.card.view(strings.TrimSpace(m.input.Value()), m.width, room))
	input := boxed(faint, "", strings.Split(m.input.View(), "\n"), m.width)
	below := m.menu.view(m.width, room)
	if m.showKeys {
		below = strings.Split("  "+strings.ReplaceAll(keyHelp, "\n", "\n  "), "\n")
	}
	below = append(below, m.statusLine())
	rows := slices.Concat(m.body(max(m.height-len(above)-len(input)-len(below), 0)), above, input, below)
	rows = rows[max(len(rows)-m.height, 0):]
	for i, row := range rows {
		rows[i] = clip(row, m.width)
	}
	view.Content, view.Cursor = strings.Join(rows, "\n"), m.input.Cursor()
	view.Cursor.X += 2
	view.Cursor.Y = max(view.Cursor.Y+len(rows)-len(below)-len(input)+1, 0)
	return view
}

func (m *model) body(height int) (rows []string) {
	width, watched := m.width, ""
	if m.width >= wideFrom {
		width -= panelWidth + 3
	}
	if m.watch != nil {
		rows, watched = m.watch.view(m.workers, width, height), m.watch.worker
	} else {
		rows = m.transcript.view(width, height)
	}
	if m.pane().held && height > 0 {
		rows[height-1] = spread("", chosen.on("↓ more below · Enter goes to the end"), width)
	}
	if m.width >= wideFrom {
		panel := append(m.workers.panel(watched, panelWidth, height), make([]string, height)...)
		for i, row := range rows {
			rows[i] = fit(row, width) + faint.on(" │ ") + panel[i]
		}
	}
	return rows
}

// activity shows the coordinator at work, the input that waits for it, and the workers that have no panel.
func (m *model) activity(room int) []string {
	rows := []string{""}
	if m.thinking() {
		took, frames := time.Since(m.busySince), []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		doing := accent.on(string(frames[int(took/spinEvery)%len(frames)]) + " Working")
		if m.watch == nil {
			rows = append(rows, doing+faint.on(" "+dotted(clock(took), "Esc interrupts")))
		}
	}
	for i, text := range m.status.Queued {
		if left := len(m.status.Queued) - i; i == room/2 && left > 1 {
			rows = append(rows, faint.on(fmt.Sprintf("  and %d more queued", left)))
			break
		}
		rows = append(rows, faint.on("  queued ❯ ")+oneLine(text))
	}
	if m.status.Stuck != "" {
		rows = append(rows, red.on("! ")+oneLine(m.status.Stuck))
	}
	if m.width < wideFrom && m.watch == nil {
		rows = append(rows, m.workers.strip(m.width, room)...)
	}
	return rows
}

// placeholder says where what is typed will go.
func (m *model) placeholder() string {
	switch {
	case m.card.at >= 0 && m.card.armed:
		return "A comment, if you like"
	case m.card.armed && !m.card.question().Approval:
		return "Your answer"
	case m.watch != nil:
		return "Message " + oneLine(m.watch.worker) + " · Tab for the next · Esc goes back"
	case m.status.Busy:
		return "Type to queue a message"
	case len(m.workers) > 0:
		return "Message the coordinator · Tab watches a worker"
	}
	return "Message the coordinator"
}
