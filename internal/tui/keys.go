package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/progress"
)

const keyHelp = `Enter       send                       Ctrl-J     new line (or \ then Enter)
↑ ↓         history, menus, choices    Tab        complete, or watch a worker
PgUp PgDn   scroll (or the wheel)      Ctrl-End   back to the end
Esc         close, or interrupt        Ctrl-C     clear; twice to leave`

// press offers a key to the menu, then to the question, then to the screen, and last to the input.
func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	leaving, showedKeys := m.leaving, m.showKeys
	m.leaving, m.showKeys, m.flash = false, false, ""
	name := key.String()
	if line := m.input.Value(); hasMenu(line) && line != m.menu.line && (name == "tab" || name == "enter") {
		m.menu = newMenu(m.session, line) // the key has overtaken it
	}
	if len(m.menu.items) > 0 {
		if cmd, took := m.pressInMenu(name); took {
			return cmd
		}
	}
	if m.card.armed && m.pressInCard(name) {
		return nil
	}
	switch {
	case name == "enter":
		return m.enter()
	case name == "tab" && hasMenu(m.input.Value()), name == "esc" && showedKeys:
	case name == "esc" && m.watch != nil:
		m.watch = nil
	case name == "esc":
		m.session.Interrupt()
	case name == "ctrl+c" && !m.input.empty():
		m.take()
	case name == "ctrl+c", name == "ctrl+d" && m.input.empty():
		return m.leave(name, leaving)
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case name == "?" && m.input.empty() && !showedKeys:
		m.showKeys = true
	case name == "tab", name == "shift+tab":
		return m.watchNext(direction(name))
	case name == "pgup", name == "pgdown":
		m.pane().scroll(direction(name) * max(m.pane().height-2, 1))
	case name == "ctrl+home":
		m.pane().top, m.pane().held = place{}, true
	case name == "ctrl+end":
		m.pane().held = false
	case name == "up", name == "down", name == "ctrl+p", name == "ctrl+n":
		m.input.move(direction(name))
		m.menu = menu{}
	default:
		m.input.edit(key)
		return m.suggest()
	}
	return nil
}

func direction(key string) int {
	switch key {
	case "up", "left", "pgup", "ctrl+p", "shift+tab":
		return -1
	}
	return 1
}

// suggest asks for the input's menu. The old one stays in sight meanwhile, so that it does not flicker.
func (m *model) suggest() tea.Cmd {
	line := m.input.Value()
	if !hasMenu(line) {
		m.menu = menu{}
		return nil
	}
	return func() tea.Msg { return newMenu(m.session, line) }
}

func (m *model) pressInMenu(key string) (tea.Cmd, bool) {
	switch {
	case key == "esc":
		m.menu = menu{line: m.input.Value()}
	case key == "up", key == "down", key == "ctrl+p", key == "ctrl+n", key == "shift+tab":
		m.menu.at = step(m.menu.at, direction(key), len(m.menu.items))
	case key == "tab", key == "enter" && m.menu.at >= 0:
		m.input.set(m.menu.completed())
		m.menu = menu{}
		return m.suggest(), true
	default:
		return nil, false
	}
	return nil, true
}

func (m *model) pressInCard(key string) bool {
	switch options := len(m.card.options()); {
	case (key == "up" || key == "down") && options > 0:
		m.card.at = step(m.card.at, direction(key), options)
	case (key == "left" || key == "right") && m.input.empty():
		m.card.turn(direction(key))
	case key == "esc" && m.card.at >= 0:
		m.card.at = -1
	default:
		return false
	}
	return true
}

func (m *model) take() string {
	m.menu = menu{}
	return m.input.take()
}

// answered is the outcome of an answer, which may have had to start a process.
type answered struct{ err error }

// enter sends the input: as a command, an answer, a message to the worker being watched, or a prompt.
func (m *model) enter() tea.Cmd {
	if m.input.continued() {
		return nil
	}
	text := strings.TrimSpace(m.take())
	answer, answers := m.card.answer(text)
	switch command, _ := coordinator.CommandOf(text); {
	case slices.ContainsFunc(exits, func(c coordinator.Command) bool { return text == "/"+c.Name }):
		return tea.Quit
	case command != "":
		m.watch = nil
		m.session.Submit(text)
	case answers:
		id := m.card.question().ID
		m.card.armed, m.card.at, m.pane().held = false, -1, false
		return func() tea.Msg { return answered{m.session.Answer(id, answer)} }
	case text == "":
	case m.watch != nil:
		m.session.Submit("/send " + m.watch.worker + " " + text)
	default:
		m.session.Submit(text)
	}
	m.pane().held = false
	return m.refresh()
}

// leave takes two keys, but for a Ctrl-D that would interrupt nothing.
func (m *model) leave(key string, again bool) tea.Cmd {
	active := m.workers.count(coordinator.Worker.Active)
	if again || key == "ctrl+d" && active == 0 && !m.status.Busy {
		return tea.Quit
	}
	m.leaving, m.flash = true, "Press Ctrl-D again to leave."
	if key == "ctrl+c" {
		m.session.Interrupt()
		m.flash = "Press Ctrl-C again to leave."
	}
	if active > 0 {
		m.flash += " " + progress.Count(active, "worker") + " will pause until you resume."
	}
	return nil
}

// watchNext goes round the conversation and the workers.
func (m *model) watchNext(by int) tea.Cmd {
	at := len(m.workers)
	if m.watch != nil {
		at = m.workers.index(m.watch.worker)
	}
	if m.watch, at = nil, step(at, by, len(m.workers)+1); at < len(m.workers) {
		m.watch = &watch{worker: m.workers[at].Name}
	}
	return m.readLog()
}

func (m *model) wheel(button tea.MouseButton) {
	switch button {
	case tea.MouseWheelUp:
		m.pane().scroll(-3)
	case tea.MouseWheelDown:
		m.pane().scroll(3)
	}
}

// pane returns the one that is in sight.
func (m *model) pane() *pane {
	if m.watch != nil {
		return &m.watch.pane
	}
	return &m.transcript.pane
}
