package tui

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/fleet/fleet/internal/progress"
)

// An input is the message being written, and those sent before it.
type input struct {
	textarea.Model
	history  []string
	recalled int      // how far back in the history the text is from; 0 if it is new
	draft    string   // the new text, while an old one is shown
	folded   []string // a label and its text, in turn
}

func newInput() input {
	area := textarea.New()
	area.ShowLineNumbers, area.DynamicHeight, area.MaxWidth, area.MaxContentHeight = false, true, 0, 10_000
	area.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	area.KeyMap.Paste.Unbind() // the terminal pastes and copies
	area.KeyMap.CopySelection.Unbind()
	look := textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(true), Selection: lipgloss.NewStyle().Reverse(true)}
	area.SetStyles(textarea.Styles{Focused: look, Cursor: textarea.CursorStyle{Blink: true}})
	area.SetVirtualCursor(false)
	area.SetPromptFunc(2, func(row textarea.PromptInfo) string {
		if row.LineNumber == 0 {
			return chosen.on("❯ ")
		}
		return "  "
	})
	area.Focus()
	return input{Model: area}
}

func (in *input) empty() bool { return in.Value() == "" }

func (in *input) edit(msg tea.Msg) { in.Model, _ = in.Update(msg) }

func (in *input) set(text string) {
	in.SetValue(text)
	in.edit(nil) // brings the cursor into sight
}

func (in *input) paste(text string) {
	in.edit(tea.PasteMsg{Content: in.fold(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))})
}

// fold returns a label to stand for text that is long, or that editing would change, as it would a tab.
func (in *input) fold(text string) string {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines <= 8 && len(text) <= 1000 && clean(text) == text {
		return text
	}
	label := fmt.Sprintf("[text #%d, %s]", len(in.folded)/2+1, progress.Count(lines, "line"))
	in.folded = append(in.folded, label, text)
	return label
}

// take empties the input into the history, and returns its text in full.
func (in *input) take() string {
	typed := in.Value()
	in.remember(typed)
	in.set("")
	in.recalled = 0
	return strings.NewReplacer(in.folded...).Replace(typed)
}

func (in *input) remember(text string) {
	if last := len(in.history) - 1; text != "" && (last < 0 || in.history[last] != text) {
		in.history = append(in.history, text)
	}
}

// move takes the cursor a row up (-1) or down, and from the first or last row goes through the history.
func (in *input) move(by int) {
	row := in.LineInfo()
	switch to := in.recalled - by; {
	case by < 0 && (in.Line() > 0 || row.RowOffset > 0):
		in.edit(tea.KeyPressMsg{Code: tea.KeyUp})
	case by > 0 && (in.Line() < in.LineCount()-1 || row.RowOffset < row.Height-1):
		in.edit(tea.KeyPressMsg{Code: tea.KeyDown})
	case to == 0:
		in.recalled = 0
		in.set(in.draft)
	case to > 0 && to <= len(in.history):
		if in.recalled == 0 {
			in.draft = in.Value()
		}
		in.recalled = to
		in.set(in.history[len(in.history)-to])
	}
}

// continued turns a backslash before the cursor, at the end of the text, into a new line.
func (in *input) continued() bool {
	text, ok := strings.CutSuffix(in.Value(), `\`)
	if ok {
		in.set(text + "\n")
	}
	return ok
}
