package tui

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/fleet/fleet/internal/complete"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/runs"
)

// A stage is a session that a test sets, and that records what it is told.
type stage struct {
	Session
	mu        sync.Mutex
	status    coordinator.Status
	workers   []coordinator.Worker
	questions []coordinator.Question
	commands  []coordinator.Command
	submitted []string
	answers   []coordinator.Answer
	polls     int
}

func locked[T any](s *stage, f func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

func (s *stage) Status() coordinator.Status {
	return locked(s, func() coordinator.Status { s.polls++; return s.status })
}

func (s *stage) Workers() []coordinator.Worker {
	return locked(s, func() []coordinator.Worker { return slices.Clone(s.workers) })
}

func (s *stage) Questions() []coordinator.Question {
	return locked(s, func() []coordinator.Question { return slices.Clone(s.questions) })
}

func (s *stage) Commands() []coordinator.Command    { return s.commands }
func (*stage) Complete(string) []complete.Candidate { return nil }
func (*stage) Log(string) (*runs.Logs, error)       { return nil, errors.New("no log") }
func (*stage) Interrupt() bool                      { return false }
func (s *stage) Submit(text string)                 { s.submitted = append(s.submitted, text) }

func (s *stage) Answer(id string, a coordinator.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.questions = slices.DeleteFunc(s.questions, func(q coordinator.Question) bool { return q.ID == id })
	s.answers = append(s.answers, a)
	return nil
}

// A screen is the program on a stage, with a clock that the test moves.
type screen struct {
	*stage
	t       *testing.T
	model   *model
	program *tea.Program
	events  chan coordinator.Event
}

func onScreen(t *testing.T, test func(s *screen)) {
	synctest.Test(t, func(t *testing.T) {
		s := &screen{stage: &stage{}, t: t, events: make(chan coordinator.Event)}
		s.model = newModel(s.stage, nil, s.events)
		s.program = tea.NewProgram(s.model, tea.WithInput(nil), tea.WithOutput(io.Discard), tea.WithoutSignalHandler(), tea.WithWindowSize(80, 24))
		go func() {
			if _, err := s.program.Run(); err != nil {
				t.Error(err)
			}
		}()
		synctest.Wait()
		defer s.wait(2 * pause) // for the timers that are left
		defer close(s.events)
		test(s)
	})
}

func (*screen) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *screen) send(msg tea.Msg) {
	s.program.Send(msg)
	synctest.Wait()
}

// press takes the names of keys, and text to type.
func (s *screen) press(keys ...string) {
	named := map[string]rune{"Enter": tea.KeyEnter, "Up": tea.KeyUp, "Down": tea.KeyDown, "Right": tea.KeyRight, "Tab": tea.KeyTab, "Esc": tea.KeyEscape, "PgUp": tea.KeyPgUp}
	for _, key := range keys {
		if code, ok := named[key]; ok {
			s.send(tea.KeyPressMsg{Code: code})
			continue
		}
		for _, r := range key {
			s.send(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
}

// tell changes the stage, and sends an event.
func (s *screen) tell(kind coordinator.Kind, text string, change ...func()) {
	for _, f := range change {
		locked(s.stage, func() bool { f(); return true })
	}
	s.events <- coordinator.Event{Kind: kind, Text: text}
	s.wait(2 * frame)
}

// shows checks that each text is in sight, or with a leading "!" is not.
func (s *screen) shows(texts ...string) {
	s.t.Helper()
	shown := ansi.Strip(s.model.View().Content)
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(shown, text) == absent {
			s.t.Errorf("%q is in sight: %v\n%s", text, absent, shown)
		}
	}
}

func same[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
