package channel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

const (
	lookEvery = 500 * time.Millisecond
	maxOutput = 64 << 10
)

// Served is the Session of a daemon: the runs that daemons have started, with no conversation.
type Served struct {
	host    *runs.Host
	store   *journal.Store
	trouble *Trouble
	began   time.Time
	ctx     context.Context
	end     context.CancelFunc
	saved   place

	mu    sync.Mutex
	mark  int64 // of the latest run that has been looked at
	runs  []*servedRun
	news  []coordinator.Event
	asked int // numbers the questions
}

// Watch begins with the runs that have not been reported as ended, and takes in those that begin later.
func Watch(h *runs.Host, note func(string)) (_ *Served, err error) {
	s := &Served{host: h, began: time.Now(), trouble: &Trouble{Of: "channels", Note: note}}
	if s.store, err = h.Store(); err != nil {
		return nil, err
	}
	if s.mark, err = s.store.LatestMark(); err != nil {
		return nil, err
	}
	open, err := s.store.Unfinished()
	if err != nil {
		return nil, err
	}
	s.trouble.Report(errors.Join(s.goOn(), s.take(open)))
	s.ctx, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Subscribe returns the events, for one reader.
func (s *Served) Subscribe() (past []coordinator.Event, events <-chan coordinator.Event, cancel func()) {
	out := make(chan coordinator.Event)
	go func() {
		defer close(out)
		for last := false; !last; {
			select {
			case <-time.After(lookEvery):
			case <-s.ctx.Done():
				last = true
			}
			s.mu.Lock()
			err := s.look()
			news, reached := s.news, s.place()
			s.news = nil
			s.mu.Unlock()
			for _, e := range news {
				out <- e
			}
			s.trouble.Report(errors.Join(err, s.save(reached)))
		}
	}()
	return nil, out, s.end
}

// emit adds to the news. The lock is held.
func (s *Served) emit(e coordinator.Event) {
	e.Time, e.Text = time.Now(), s.safe(e.Text)
	s.news = append(s.news, e)
}

func (s *Served) safe(text string) string { return s.host.Redactor.String(redact.Printable(text)) }

func (s *Served) tell(kind coordinator.Kind, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emit(coordinator.Event{Kind: kind, Text: text})
}

// Questions returns those that are open.
func (s *Served) Questions() (open []coordinator.Question) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		for _, q := range r.questions {
			open = append(open, q.Question)
		}
	}
	return open
}

// Answer has a process of its own answer the question, and carry the run on.
func (s *Served) Answer(id string, a coordinator.Answer) error {
	q, words, err := s.reserve(id, a)
	if err != nil {
		return err
	}
	if _, err = s.call(words).Start(s.host.Config.Home, ""); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		q.answer = ""
	}
	return err
}

// reserve keeps an open question for one answer.
func (s *Served) reserve(id string, a coordinator.Answer) (*servedQuestion, []string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble.Report(s.look()) // it may just have been answered elsewhere
	for _, r := range s.runs {
		for _, q := range r.questions {
			if q.ID == id && q.answer == "" {
				if q.answer = strings.TrimSuffix("approved: "+a.Choice, ": "); a.Reject {
					q.answer = "rejected"
				}
				return q, a.Words(r.ID, q.step), nil
			}
		}
	}
	return nil, nil, errors.New("that question is no longer open")
}

// Submit runs one of fleet's commands.
func (s *Served) Submit(text string) {
	s.tell(coordinator.User, strings.TrimSpace(text))
	words, err := wordsOf(coordinator.CommandOf(text))
	if err == nil {
		_, err = judgeFleets(words)
	}
	if name, _ := coordinator.CommandOf(text); name == "help" {
		s.tell(coordinator.Output, "fleet serve takes "+fleetCommands())
		return
	} else if err != nil {
		s.tell(coordinator.Failure, "fleet serve holds no conversation. It takes "+fleetCommands())
		return
	}
	go func() {
		if out, err := s.run(words); err != nil {
			s.tell(coordinator.Failure, err.Error())
		} else {
			s.tell(coordinator.Output, out)
		}
	}()
}

func (s *Served) run(words []string) (string, error) {
	if slices.Contains([]string{"resume", "approve", "reject"}, words[0]) {
		started, err := s.call(words).Start(s.host.Config.Home, "")
		return fmt.Sprintf("run %s goes on", started.Run), err
	}
	out := new(head)
	_, err := s.call(words).Run(s.ctx, out, out) // what it prints says how it went
	return string(*out), err
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxOutput-len(*h))]...)
	return len(p), nil
}

func (s *Served) call(words []string) launch.Call {
	return launch.Call{Dir: s.host.Dir, Env: s.host.Env, Words: words}
}

// Workflow finds none: a daemon starts nothing for a channel.
func (*Served) Workflow(string) (*definitions.Workflow, error) { return nil, nil }

// Close ends the watch. The runs go on.
func (s *Served) Close() error {
	s.end()
	return nil
}
