package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
)

// A question is an open Question.
type question struct {
	Question
	worker  *worker // whose run waits; nil for the coordinator's own
	step    string
	answer  string // once one has been given
	awaited bool   // a tool call of the coordinator's waits for it
}

// Questions returns those that are open, oldest first.
func (s *Session) Questions() (open []Question) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.questions {
		if q.answer == "" {
			open = append(open, q.Question)
		}
	}
	return open
}

func (s *Session) pose(q *question) {
	s.Serial++
	q.ID, q.Text, q.Choices = fmt.Sprint("q", s.Serial), s.safe(q.Text), slices.Clone(q.Choices)
	for i, choice := range q.Choices {
		q.Choices[i] = s.safe(choice)
	}
	if s.questions = append(s.questions, q); q.worker == nil {
		s.Asked = append(s.Asked, q.Question)
	}
	s.emit(Event{Kind: QuestionOpened, Text: q.Text, Question: &q.Question})
}

func (s *Session) settle(q *question) {
	s.questions = slices.DeleteFunc(s.questions, func(other *question) bool { return other == q })
	s.Asked = slices.DeleteFunc(s.Asked, func(other Question) bool { return other.ID == q.ID })
	s.emit(Event{Kind: QuestionClosed, Text: cmp.Or(q.answer, "it no longer waits for an answer"), Question: &q.Question})
}

// settleApprovals closes a worker's questions that are not among its waits, and returns the waits that are new.
func (s *Session) settleApprovals(w *worker, waits []runs.WaitReport) []runs.WaitReport {
	for _, q := range slices.Clone(s.questions) {
		if i := slices.IndexFunc(waits, func(wait runs.WaitReport) bool { return q.worker == w && wait.Stage == q.step }); i >= 0 {
			waits = slices.Delete(waits, i, i+1)
		} else if q.worker == w {
			s.settle(q)
		}
	}
	return waits
}

func (a Answer) text(approval bool) string {
	switch text := strings.TrimSpace(a.Choice + "\n" + a.Comment); {
	case a.Reject:
		return strings.TrimSuffix("rejected: "+strings.TrimSpace(a.Comment), ": ")
	case approval:
		return strings.TrimSuffix("approved: "+text, ": ")
	default:
		return text
	}
}

// Answer closes a question.
func (s *Session) Answer(id string, a Answer) (err error) {
	var q *question
	var run string
	s.change(func() {
		i := slices.IndexFunc(s.questions, func(q *question) bool { return q.ID == id && q.answer == "" })
		if i < 0 {
			err = usagef("the question %s is not open", id)
			return
		}
		switch q = s.questions[i]; {
		case a.text(q.Approval) == "":
			err = usagef("the answer is empty")
		case q.worker != nil:
			q.answer, run = a.text(true), q.worker.Run
		default:
			q.answer = a.text(false)
			if s.settle(q); !q.awaited {
				s.enqueue(fmt.Sprintf("To your question %q: %s", shorten.Line(q.Text, 200), q.answer))
			}
		}
	})
	if run == "" {
		return err
	}
	started, err := s.call(a.Words(run, q.step)).Start(s.options.Host.Config.Home, "")
	if err != nil {
		s.change(func() { q.answer = "" })
		return err
	}
	s.adopt(q.worker, started, func() {})
	return nil
}

// ask puts the coordinator's question. An answer that comes after ctx has ended is a prompt of its own.
func (s *Session) ask(ctx context.Context, text string, choices []string) string {
	if s.unattended() {
		return "Nobody is here to answer. Decide for yourself, and say what you assumed."
	}
	q := &question{Question: Question{From: lead, Text: text, Choices: choices}, awaited: true}
	s.change(func() {
		if i := slices.IndexFunc(s.questions, func(old *question) bool { return old.worker == nil && old.Text == s.safe(text) }); i >= 0 {
			q = s.questions[i]
			q.awaited = true
		} else {
			s.pose(q)
		}
	})
	_ = s.await(ctx, func() bool { return q.answer != "" }) // either way, the answer is looked at again
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.awaited = false; q.answer == "" {
		return "There is no answer yet. End your turn: it will come as the person's next message."
	}
	return "The person answers: " + q.answer
}
