// Package tui shows a session with the coordinator on a terminal. It draws and
// passes keys on; all that a session does is in package coordinator.
package tui

import (
	"context"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/fleet/fleet/internal/complete"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/runs"
)

// A Session is what the terminal needs of a coordinator.Session.
type Session interface {
	Subscribe() (past []coordinator.Event, events <-chan coordinator.Event, cancel func())
	Status() coordinator.Status
	Workers() []coordinator.Worker
	Questions() []coordinator.Question
	Commands() []coordinator.Command
	Complete(line string) []complete.Candidate
	Log(worker string) (*runs.Logs, error)
	Submit(text string)
	Answer(id string, a coordinator.Answer) error
	Interrupt() bool
}

// Show draws a session until the person leaves, it closes or ctx is done. It does not close it.
func Show(ctx context.Context, in, out *os.File, s Session) error {
	past, events, cancel := s.Subscribe()
	defer cancel()
	return run(ctx, in, out, newModel(s, past, events))
}

func run(ctx context.Context, in, out *os.File, m tea.Model) error {
	colors := colorprofile.ANSI
	if os.Getenv("NO_COLOR") != "" {
		colors = colorprofile.ASCII
	}
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out),
		tea.WithColorProfile(colors), tea.WithoutSignalHandler()).Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// A model is all that is on the screen.
type model struct {
	session Session
	events  <-chan coordinator.Event
	status  coordinator.Status
	workers roster

	transcript transcript
	watch      *watch // takes the transcript's place
	card       card
	input      input
	menu       menu

	width, height int
	busySince     time.Time
	refreshed     time.Time
	ticking       bool
	flash         string // stands in the status line until the next key
	showKeys      bool
	leaving       bool // one more Ctrl-C or Ctrl-D leaves
}

func newModel(s Session, past []coordinator.Event, events <-chan coordinator.Event) *model {
	m := &model{session: s, events: events, input: newInput()}
	m.transcript.welcome(s.Status().Workspace)
	m.transcript.add(past)
	for _, e := range past {
		if e.Kind == coordinator.User {
			m.input.remember(m.input.fold(e.Text))
		}
	}
	return m
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.listen, m.refresh()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.input.MaxHeight = max(m.height/3, 1)
		m.input.SetWidth(m.width - 4)
		m.input.edit(nil)
	case []coordinator.Event:
		return m, tea.Batch(m.listen, m.receive(msg))
	case tick:
		if m.ticking = false; time.Since(m.refreshed) < time.Second {
			return m, m.keepTime()
		}
		return m, m.refresh()
	case answered:
		if msg.err != nil {
			m.flash = oneLine(msg.err.Error())
		}
		return m, m.refresh()
	case logRead:
		if msg.watch == m.watch {
			m.watch.add(msg)
			return m, m.readLog()
		}
	case menu:
		if msg.line == m.input.Value() && msg.line != m.menu.line {
			m.menu = msg
		}
	case pauseOver:
		if int(msg) == m.card.pauses && m.card.question() != nil && m.input.empty() {
			m.card.armed = true
		}
	case tea.MouseWheelMsg:
		m.wheel(msg.Button)
	case tea.PasteMsg:
		m.input.paste(msg.Content)
		m.menu = menu{}
		return m, m.awaitPause()
	case tea.KeyPressMsg:
		return m, tea.Batch(m.press(msg), m.awaitPause())
	}
	return m, nil
}

// awaitPause begins the card's pause anew, unless it is over.
func (m *model) awaitPause() tea.Cmd {
	if m.card.question() == nil || m.card.armed {
		return nil
	}
	m.card.pauses++
	over := pauseOver(m.card.pauses)
	return tea.Tick(pause, func(time.Time) tea.Msg { return over })
}
