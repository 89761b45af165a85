package tui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/runs"
)

func (s *screen) ask(questions ...coordinator.Question) {
	s.tell(coordinator.Notice, "", func() { s.questions = questions })
}

func TestKeysTypedAheadAnswerNothing(t *testing.T) {
	onScreen(t, func(s *screen) {
		s.ask(coordinator.Question{ID: "a", Text: "Ship?", Approval: true}, coordinator.Question{ID: "b", Text: "Drop it?", Approval: true})
		for _, key := range []string{"Down", "Enter", "1", "Enter", "Up", "Enter"} {
			s.wait(pause / 2)
			s.press(key)
		}
		s.press("half a ")
		s.wait(time.Minute)
		s.press("thought", "Enter")
		s.wait(pause)
		s.press("Enter", "y", "Enter")
		same(t, s.answers)
		same(t, s.submitted, "1", "1", "half a thought", "y")

		s.press("1", "Enter", "1", "Enter") // the second question has a pause of its own
		same(t, s.answers, coordinator.Answer{})
		s.wait(pause)
		s.press("Up", "not now", "Enter")
		same(t, s.answers, coordinator.Answer{}, coordinator.Answer{Reject: true, Comment: "not now"})
	})
}

func TestQuestionsInAnyOrder(t *testing.T) {
	onScreen(t, func(s *screen) {
		s.ask(coordinator.Question{ID: "a", Text: "How many?", Choices: []string{"3", "1"}}, coordinator.Question{ID: "b", Text: "Why?"})
		s.wait(pause)
		s.press("Right")
		s.shows("Why?", "2 of 2", "2 questions")
		s.press("2 reasons", "Enter")
		s.wait(pause)
		s.press("/status", "Enter", "1", "Enter")
		same(t, s.answers, coordinator.Answer{Comment: "2 reasons"}, coordinator.Answer{Choice: "1"})
		same(t, s.submitted, "/status")
	})
}

func TestPasteIsSentWholeAndOnlyOnEnter(t *testing.T) {
	onScreen(t, func(s *screen) {
		long := strings.Repeat("all:\n\tmake\n", 20_000) + "end"
		s.send(tea.PasteMsg{Content: "one\r\ntwo\r"})
		s.send(tea.PasteMsg{Content: long})
		s.shows("one", "two", "[text #1, 40001 lines]")
		same(t, s.submitted)
		s.press("Enter", "draft", "Up", "Down")
		s.shows("draft")
		s.press("Up", "Enter")
		if len(s.submitted) != 2 || s.submitted[0] != "one\ntwo\n"+long || s.submitted[1] != s.submitted[0] {
			t.Errorf("sent %.40q", s.submitted)
		}
	})
}

func TestReplyTakesThePlaceOfItsDeltas(t *testing.T) {
	onScreen(t, func(s *screen) {
		s.tell(coordinator.Delta, "Looking.")
		s.tell(coordinator.ToolCall, `Read {"path":"a.go","limit":3} (denied: no)`)
		s.tell(coordinator.Delta, "It is **fi")
		s.tell(coordinator.Notice, "news")
		s.tell(coordinator.Delta, "ne**, half")
		s.shows("● Looking.\n\n  ▸ Read path=\"a.go\" limit=3\n    denied: no\n  · news\n\n● It is fine, half")
		s.tell(coordinator.Reply, "# Whole\n- a\n```go\n**b**\n```\n| x | long |\n|-|-|\n| 日本 | `z` |")
		s.shows("!half", "● Whole\n  • a\n  ╭ go\n  │ **b**\n  x     long\n  ────  ────\n  日本  z")
	})
}

func TestScrolledViewHoldsItsPlace(t *testing.T) {
	onScreen(t, func(s *screen) {
		for i := range 100 {
			s.tell(coordinator.Output, fmt.Sprintf("<%d>", i))
		}
		s.press("PgUp")
		s.tell(coordinator.Output, strings.Repeat("new\n", 50))
		s.shows("<70>", "!<99>", "more below")
		s.press("Enter")
		s.shows("new", "!<70>", "!more below")
	})
}

func TestNothingRunsWhileIdle(t *testing.T) {
	onScreen(t, func(s *screen) {
		s.tell(coordinator.Busy, "", func() {
			s.status = coordinator.Status{Busy: true, Stuck: "no progress"}
			s.workers = []coordinator.Worker{{Name: "w", Status: machine.Running, Started: time.Now()}}
		})
		s.wait(5*time.Second + spinEvery)
		s.shows("Working 5s", "running · 5s", "STUCK", "no progress")
		s.press("Tab")
		s.tell(coordinator.Idle, "", func() { s.status.Busy, s.workers[0].Status = false, machine.Failed })
		s.wait(2 * time.Second)
		s.shows("no log")
		polls := s.polls
		if s.wait(time.Hour); s.polls != polls || s.model.watch.reading {
			t.Errorf("polled %d times while idle; reading a log: %v", s.polls-polls, s.model.watch.reading)
		}
	})
}

// Whatever the texts and the size, a frame fills the screen exactly, and has no sequence but its own inks.
func TestFramesFitAndAreInert(t *testing.T) {
	pieces := []string{"a", " ", "word ", "\n", "\t", "\r", "\a", "日本語", "👩‍👩‍👧", "e\u0301", "`", "**", "```", "|", "- ", "# ", "\u202e", "\u009b", "\xff",
		"\x1b", "\x1b[2J", "\x1b[8m", "\x1b]52;c;aGk=\a", strings.Repeat("x", 90)}
	inks := regexp.MustCompile("\x1b\\[([127];?|3[1-6];?)*m")
	rapid.Check(t, func(t *rapid.T) {
		text := func() string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 20).Draw(t, "text"), "")
		}
		q := coordinator.Question{From: text(), Text: text(), Choices: []string{text()}}
		w := coordinator.Worker{Name: "w" + text(), Agent: text(), Task: text(), Result: text(), Status: machine.Running}
		s := &stage{questions: []coordinator.Question{q}, workers: []coordinator.Worker{w}, commands: []coordinator.Command{{Name: "c", Args: text(), Help: text()}},
			status: coordinator.Status{Info: coordinator.Info{Name: text(), Crew: text(), Workspace: text()}, Model: text(), Queued: []string{text()}, Stuck: text()}}
		var past []coordinator.Event
		for _, kind := range []coordinator.Kind{"user", "reply", "tool", "notice", "failure", "output", "worker", "question", "answer", "stuck", "delta"} {
			past = append(past, coordinator.Event{Kind: kind, Text: text(), Worker: &w, Question: &q})
		}
		m := newModel(s, past, nil)
		m.refresh()
		size := tea.WindowSizeMsg{Width: rapid.IntRange(1, 200).Draw(t, "width"), Height: rapid.IntRange(1, 80).Draw(t, "height")}
		m.Update(size)
		m.Update(tea.PasteMsg{Content: text()})
		m.menu = newMenu(s, "/c")
		if rapid.Bool().Draw(t, "watching") {
			m.watchNext(1)
			m.watch.add(logRead{pieces: []runs.LogPiece{{Step: "s", Text: text()}, {Step: "s", Text: text()}}})
		}
		m.pane().scroll(rapid.IntRange(-50, 50).Draw(t, "scroll"))
		rows := strings.Split(inks.ReplaceAllString(m.View().Content, ""), "\n")
		if len(rows) != size.Height {
			t.Fatalf("%d rows", len(rows))
		}
		for _, row := range rows {
			if ansi.StringWidth(row) > size.Width || strings.ContainsFunc(row, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Fatalf("row %q", row)
			}
		}
	})
}

// BenchmarkTranscript opens a long conversation, and then streams into it and draws it.
func BenchmarkTranscript(b *testing.B) {
	for _, messages := range []int{100, 10_000} {
		var past []coordinator.Event
		for i := range messages / 2 {
			past = append(past, coordinator.Event{Kind: coordinator.User, Text: fmt.Sprint("Do task ", i)},
				coordinator.Event{Kind: coordinator.Reply, Text: strings.Repeat("- A point about `code`, "+strings.Repeat("and more words ", 10)+"\n", 5)})
		}
		open := func() *model {
			m := newModel(&stage{}, past, nil)
			m.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
			m.View()
			return m
		}
		b.Run(fmt.Sprint("open/", messages), func(b *testing.B) {
			for b.Loop() {
				open()
			}
		})
		b.Run(fmt.Sprint("frame/", messages), func(b *testing.B) {
			m := open()
			for b.Loop() {
				m.transcript.reply.Reset()
				m.Update([]coordinator.Event{{Kind: coordinator.Delta, Text: "more"}})
				m.View()
			}
		})
	}
}
