package coordinator

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator/wake"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/shorten"
	"github.com/fleet/fleet/internal/tasks"
)

// enqueue takes a prompt. The lock is held.
func (s *Session) enqueue(text string) {
	s.keep(text)
	s.beginJob()
	if s.Queue = append(s.Queue, text); !s.busy {
		s.busy = true
		s.emit(Event{Kind: Busy})
	} else if s.options.Host.Config.Session.QueuedAck {
		s.emit(Event{Kind: Queued, Text: text})
	}
}

// beginJob leaves what has ended out of the Outcome of a later resume, unless work is still under way. The lock is held.
func (s *Session) beginJob() {
	if !s.busy && !slices.ContainsFunc(s.workers, func(w *worker) bool { return w.busy }) {
		s.Earlier, s.Unfinished = len(s.workers), ""
	}
}

// keep makes the session one that is saved. Its first input describes it.
func (s *Session) keep(input string) {
	if s.kept = true; s.Opening == "" {
		s.Opening = shorten.Line(s.safe(input), 80)
	}
}

// converse takes turns, one at a time, until the session closes.
func (s *Session) converse() {
	c := s.options.Host.Config
	var waker wake.Waker
	if !s.options.Once && !s.Alone {
		waker = wake.Waker{OnNews: c.Session.Wake, Recover: c.Session.IdleRecover}
		if c.Session.IdleWatch && !c.Watchdog.Off {
			waker.Idle = c.Session.IdleThreshold
		}
	}
	s.mu.Lock()
	t, prompted := s.Turn, s.usage()
	s.mu.Unlock()
	for s.ctx.Err() == nil {
		if t != nil {
			s.takeTurn(t)
		}
		if s.parked { // only takeTurn writes it
			return
		}
		s.rest()
		action := waker.Await(s.ctx, s.view)
		s.change(func() {
			switch t = nil; {
			case action == wake.Rest:
			case action == wake.Prompt:
				s.escalate("")
				prompted, t = s.usage(), s.begin(action)
			case action == wake.Rearm:
				s.escalate("")
			case action == wake.Latch:
				s.escalate(fmt.Sprintf("%d wakes in a row brought no progress, so the coordinator waits for you", wake.MaxWakes))
			case s.overspent(prompted):
				waker.Latch()
				s.escalate("the budget has been spent since your last prompt, so the coordinator waits for you")
			default:
				t = s.begin(action)
			}
		})
	}
}

// rest says that the coordinator is idle, unless input waits.
func (s *Session) rest() {
	s.change(func() {
		if s.busy && len(s.Queue) == 0 && s.Turn == nil {
			s.busy = false
			s.emit(Event{Kind: Idle})
		}
	})
}

// begin puts a turn under way. The lock is held.
func (s *Session) begin(why wake.Action) *turn {
	s.Serial++
	s.Turn, s.Notes = &turn{Serial: s.Serial, Notes: s.Notes}, nil
	switch why {
	case wake.Prompt:
		s.Turn.Input, s.Queue = s.Queue[0], s.Queue[1:]
		s.emit(Event{Kind: User, Text: s.Turn.Input})
	case wake.Recover:
		s.Conversation = ""
		s.emit(Event{Kind: Notice, Text: "reminders have not helped, so the coordinator begins a fresh conversation"})
	case wake.Remind:
		s.emit(Event{Kind: Notice, Text: "the coordinator is woken, as it has been idle with work outstanding for " + progress.Duration(s.options.Host.Config.Session.IdleThreshold)})
	}
	if !s.busy {
		s.busy = true
		s.emit(Event{Kind: Busy})
	}
	return s.Turn
}

// escalate says once that the session is stuck, or with "" that it no longer is.
func (s *Session) escalate(why string) {
	if s.options.Host.Config.Watchdog.EscalationOff || why == s.Stuck {
		return
	}
	s.Stuck = why
	s.emit(Event{Kind: Stuck, Text: why})
}

// overspent holds wakes to the budget, which the engine applies only to each run by itself.
func (s *Session) overspent(since machine.Usage) bool {
	budget, now := s.options.Host.Config.Budget, s.usage()
	return budget.USD > 0 && now.CostUSD-since.CostUSD >= budget.USD ||
		budget.Tokens > 0 && now.InputTokens+now.OutputTokens-since.InputTokens-since.OutputTokens >= budget.Tokens
}

func (s *Session) usage() machine.Usage {
	total := s.Usage
	for _, w := range s.workers {
		total.Add(w.Usage)
	}
	return total
}

// view counts as progress a job that succeeds for the first time, a new message, and a task that is finished.
func (s *Session) view() wake.View {
	s.mu.Lock()
	v := wake.View{
		Prompted: len(s.Queue) > 0, Occupied: len(s.questions) > 0, Changed: s.changed,
		Reports: slices.ContainsFunc(s.Notes, func(n note) bool { return n.Report }),
		Mail:    slices.ContainsFunc(s.Notes, func(n note) bool { return n.Mail }),
	}
	done, mails, own := map[string]bool{}, len(s.mails), slices.Clone(s.Tasks)
	for _, w := range s.workers {
		v.Occupied, v.Awaiting = v.Occupied || w.busy, v.Awaiting || w.busy && w.Turn != 0 && !w.Loop
		if w.Status == machine.Succeeded {
			done[w.Agent+w.Workflow+"\n"+w.Task] = true
		}
	}
	s.mu.Unlock()
	finished := 0
	for _, t := range s.ownTasks(own) {
		if v.Tasks = v.Tasks || t.Outstanding(); t.Finished() {
			finished++
		}
	}
	v.Progress = fmt.Sprint(len(done), mails, finished)
	return v
}

// ownTasks leaves out the rest of the project's, which may be a backlog that nobody means to start on.
func (s *Session) ownTasks(ids []string) tasks.List {
	if len(ids) == 0 {
		return nil
	}
	board, err := s.options.Host.Tasks(tasks.Agent)
	if err != nil {
		return nil
	}
	list, _ := board.List() // the tools report a store that cannot be read
	return slices.DeleteFunc(list, func(t tasks.Task) bool { _, own := slices.BinarySearch(ids, t.ID); return !own })
}
