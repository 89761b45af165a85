package coordinator

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/machine"
)

// A Receipt waits for what comes of one request, and of the workers that it started, until
// they have ended or wait. If ctx ends first, the status is Stopped. Usage is left out.
type Receipt func(ctx context.Context) Outcome

// An ending is how a request's turn or command ended.
type ending struct {
	status  machine.Status
	text    string // the reply, or why there is none
	started func(*worker) bool
}

// A startedWorker is the data of a command that has put a worker to work.
type startedWorker struct{ name string }

func (sw startedWorker) is(w *worker) bool { return w.Name == sw.name }

// Request is Submit for a caller that wants to know what comes of it.
func (s *Session) Request(text string) Receipt {
	ended, printed := make(chan ending, 1), new(strings.Builder)
	s.submit(text, printed, func(e ending) {
		if printed.Len() > 0 {
			e.text = strings.TrimRight(printed.String()+e.text, "\n")
		}
		ended <- e
	})
	return func(ctx context.Context) Outcome {
		select {
		case e := <-ended:
			return s.conclude(ctx, e)
		case <-ctx.Done():
		}
		if len(ended) > 0 {
			return s.conclude(ctx, <-ended)
		}
		return Outcome{Session: s.ID, Status: machine.Stopped}
	}
}

// ReceiptOf returns the Receipt of a worker that Spawn has started.
func (s *Session) ReceiptOf(w Worker) Receipt {
	return func(ctx context.Context) Outcome {
		return s.conclude(ctx, ending{status: machine.Succeeded, started: startedWorker{w.Name}.is})
	}
}

func (s *Session) conclude(ctx context.Context, e ending) Outcome {
	o, statuses := Outcome{Session: s.ID}, []machine.Status{e.status}
	if e.status == machine.Succeeded {
		o.Reply = s.safe(e.text)
	} else {
		o.Message = s.safe(e.text)
	}
	_ = s.await(ctx, func() bool { // those that are still at work count as stopped
		return !slices.ContainsFunc(s.workers, func(w *worker) bool { return e.started(w) && (w.busy || w.Active()) })
	})
	o.Workers = s.workersThat(e.started)
	for i := range o.Workers {
		w := &o.Workers[i]
		if w.Active() {
			w.Status = machine.Stopped
		}
		statuses = append(statuses, w.Status)
	}
	if o.Status = worst(statuses); len(o.Workers) == 1 && o.Status == machine.Succeeded {
		o.Reply = cmp.Or(o.Reply, o.Workers[0].Result)
	} else if i := slices.IndexFunc(o.Workers, func(w Worker) bool { return w.Status == o.Status }); i >= 0 && o.Status != machine.Succeeded {
		o.Message = cmp.Or(o.Message, o.Workers[i].Result)
	}
	return o
}

// Submit takes a prompt or a slash command, and returns at once. Prompts queue
// while the coordinator is busy; commands do not. What comes of it is told in events.
func (s *Session) Submit(text string) { s.submit(text, io.Discard, func(ending) {}) }

// submit calls ended, which must not block, unless the text is blank or the session closes first.
func (s *Session) submit(text string, printed io.Writer, ended func(ending)) {
	name, rest := CommandOf(text)
	if name == "" {
		if strings.TrimSpace(text) != "" {
			s.change(func() { s.enqueue(text); s.awaited = append(s.awaited, ended) })
		}
		return
	}
	run := func() {
		out, err := s.command(s.ctx, name, rest, printed)
		sw, _ := out.data.(startedWorker)
		if err != nil {
			s.tell(Failure, err.Error())
			ended(ending{machine.Failed, err.Error(), sw.is})
			return
		} else if out.text != "" {
			s.tell(Output, out.text)
		}
		ended(ending{machine.Succeeded, out.text, sw.is})
	}
	own := ownCommandNamed(name)
	s.change(func() {
		if s.emit(Event{Kind: User, Text: strings.TrimSpace(text)}); own == nil || own.waits {
			s.spawn(run)
		}
	})
	if own != nil && !own.waits { // so that what follows it finds it done
		run()
	}
}

// answerPrompt tells whoever gave a turn's prompt how it ended. Prompts from before
// the session was resumed come first, and nobody waits for them. The lock is held.
func (s *Session) answerPrompt(t *turn, r result) {
	if t.Input != "" && len(s.awaited) > len(s.Queue) {
		s.awaited[0](ending{r.status, r.text, func(w *worker) bool { return w.Turn == t.Serial && !w.Loop && !w.Dismissed }})
		s.awaited = s.awaited[1:]
	}
}
