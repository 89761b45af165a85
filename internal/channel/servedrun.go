package channel

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

// A servedRun is a run that Served follows through its journal.
type servedRun struct {
	*runs.Run
	stalls    coordinator.Stalls
	questions []*servedQuestion
	seen      machine.Status
}

type servedQuestion struct {
	coordinator.Question
	step   string
	answer string // once a channel has given one
}

// take follows those of the runs that a daemon started.
func (s *Served) take(begun []*journal.Run) (err error) {
	for _, r := range begun {
		_, fired := schedule.Of(r.Starter)
		if !fired && !strings.HasPrefix(r.Starter, schedule.ServedPrefix) || slices.ContainsFunc(s.runs, func(known *servedRun) bool { return known.ID == r.ID }) {
			continue
		}
		run, opening := s.host.Open(r.ID)
		if err = errors.Join(err, opening); opening == nil {
			s.runs = append(s.runs, &servedRun{Run: run, stalls: coordinator.Stalls{Since: s.began}})
		}
	}
	return err
}

// look finds what is new. A run that cannot be read is given up. The lock is held.
func (s *Served) look() error {
	mark, err := s.store.LatestMark()
	if err != nil {
		return err
	}
	begun, err := s.store.Between(s.mark, mark)
	if err != nil {
		return err
	}
	s.mark, err = mark, s.take(begun)
	s.runs = slices.DeleteFunc(s.runs, func(r *servedRun) bool {
		reading := s.lookAt(r)
		err = errors.Join(err, reading)
		return reading != nil || r.Ended()
	})
	return err
}

func (s *Served) lookAt(r *servedRun) error {
	if err := r.Refresh(); err != nil { // before the events, so that all that led to a status are read
		return err
	}
	moved, name := false, r.Workflow+" "+r.ID
	err := r.CatchUp(func(e machine.Event) {
		moved = true
		if stuck := r.stalls.See(e); stuck != "" && !s.host.Config.Watchdog.EscalationOff {
			s.emit(coordinator.Event{Kind: coordinator.Stuck, Text: name + ": " + stuck})
		}
	})
	if err != nil || !moved && r.Status == r.seen {
		return err
	}
	report, err := r.Report(false)
	if err != nil {
		return err
	}
	w := coordinator.WorkerOf(report)
	s.askOrSettle(r, w.Name, report.Waiting)
	if w.Status != r.seen && (w.Status != machine.Waiting || len(r.questions) == 0) {
		w.Result = s.safe(w.Result)
		s.emit(coordinator.Event{Kind: coordinator.WorkerChanged, Text: w.Name + ": " + string(w.Status), Worker: &w})
	}
	r.seen = w.Status
	return nil
}

// askOrSettle brings a run's questions into line with its waits.
func (s *Served) askOrSettle(r *servedRun, name string, waits []runs.WaitReport) {
	waits = slices.DeleteFunc(waits, func(w runs.WaitReport) bool { return !w.For.ForPerson() || r.Ended() })
	r.questions = slices.DeleteFunc(r.questions, func(q *servedQuestion) bool {
		i := slices.IndexFunc(waits, func(w runs.WaitReport) bool { return w.Stage == q.step })
		if i < 0 {
			s.emit(coordinator.Event{Kind: coordinator.QuestionClosed, Text: cmp.Or(q.answer, "it no longer waits for an answer"), Question: &q.Question})
		} else {
			waits = slices.Delete(waits, i, i+1)
		}
		return i < 0
	})
	for _, w := range waits {
		q := &servedQuestion{Question: coordinator.QuestionOf(name, w), step: w.Stage}
		s.asked++
		q.ID, q.Text, q.Choices = "q"+strconv.Itoa(s.asked), s.safe(q.Text), slices.Clone(q.Choices)
		for i, choice := range q.Choices {
			q.Choices[i] = s.safe(choice)
		}
		r.questions = append(r.questions, q)
		s.emit(coordinator.Event{Kind: coordinator.QuestionOpened, Text: q.Text, Question: &q.Question})
	}
}
