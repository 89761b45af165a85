package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
	"github.com/fleet/fleet/internal/suggest"
)

// A worker is a Worker with what it takes to start it again. Its exported fields are saved.
type worker struct {
	Worker
	Job       *Job     // of an agent
	Words     []string // the command line of any other
	Turn      int      // the Serial of the turn that started it; 0 if a person did
	Dismissed bool     // by Stop
	OnlyReads bool     // it is an agent that cannot write

	busy      bool               // some process is at it, or about to be
	drivers   int                // how many of this session's are
	withdraw  context.CancelFunc // ends its wait for a pool
	followed  bool
	poke      chan struct{} // has its follower look now
	fault     error         // why it could not be driven
	forgotten bool          // by the turn that started it
	recent    bool          // it has been busy since the session was opened
}

func (w *worker) ended() bool {
	return !w.busy && w.Status.Ended()
}

var workerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\p{L}\p{N}_.]+`) })

// reserve returns a name like the one wanted that no other worker has.
func (s *Session) reserve(wanted string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	base := cmp.Or(strings.Trim(workerName().ReplaceAllString(shorten.Line(s.safe(wanted), 40), "-"), "-"), "worker")
	name := base
	for n := 2; s.reserved[name] || name == lead || name == "all"; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	s.reserved[name] = true
	return name
}

func (s *Session) starter(name string) string { return "session/" + s.ID + "/" + name + "/" }

// enlist adds a worker to the session. The lock is held.
func (s *Session) enlist(w *worker) {
	w.Task, w.Status, w.Started, w.poke = s.safe(w.Task), machine.Pending, time.Now(), make(chan struct{}, 1)
	s.keep(w.Task)
	s.beginJob()
	s.workers, s.dirty[w.Name] = append(s.workers, w), w
}

// Workers returns the session's workers, oldest first.
func (s *Session) Workers() []Worker { return s.workersThat(func(*worker) bool { return true }) }

func (s *Session) workersThat(are func(*worker) bool) []Worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := []Worker{}
	for _, w := range s.workers {
		if are(w) {
			list = append(list, w.Worker)
		}
	}
	return list
}

// worker finds one by its name or its run, and returns it with how it stands.
func (s *Session) worker(name string) (*worker, Worker, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, w := range s.workers {
		if names = append(names, w.Name); w.Name == name || w.Run == name && name != "" {
			return w, w.Worker, nil
		}
	}
	return nil, Worker{}, usagef("this session has no worker %q%s", name, suggest.Hint(name, names))
}

// Log returns a reader of a worker's log. Each call of Next gives what is new.
func (s *Session) Log(worker string) (*runs.Logs, error) {
	_, now, err := s.worker(worker)
	if err != nil {
		return nil, err
	} else if now.Run == "" {
		return nil, usagef("%s has not begun", now.Name)
	}
	r, err := s.options.Host.Open(now.Run)
	if err != nil {
		return nil, err
	}
	return r.Logs("")
}

// Send gives a message to a worker's agent, while it works or before it begins.
func (s *Session) Send(ctx context.Context, name, message string) error {
	w, now, err := s.worker(name)
	if err != nil {
		return err
	}
	added := false
	s.change(func() {
		if added = w.Job != nil && w.Run == "" && w.withdraw != nil; added {
			w.Job.Prompt, s.dirty[w.Name] = w.Job.Prompt+"\n\n"+message, w
		}
	})
	if added {
		return nil
	}
	if err := s.await(ctx, func() bool { now = w.Worker; return w.Run != "" || !w.busy || w.withdraw != nil }); err != nil {
		return err
	} else if now.Status != machine.Running {
		return usagef("%s is not at work: its status is %s", now.Name, now.Status)
	}
	r, err := s.options.Host.Load(now.Run)
	if err == nil {
		_, err = r.Steer(ctx, "", message)
	}
	return err
}

// Stop ends a worker for good, and returns when it has ended. A worktree with work in it is kept.
func (s *Session) Stop(ctx context.Context, name string) error {
	w, now, err := s.worker(name)
	if err != nil {
		return err
	} else if s.options.Look && now.Run == "" && !now.Status.Ended() {
		return usagef("%s has not begun, so only the process that has the session open can stop it", now.Name)
	}
	s.change(func() {
		if w.ended() {
			err = usagef("%s has already ended: its status is %s", w.Name, w.Status)
		} else if w.Dismissed, s.dirty[w.Name] = true, w; w.withdraw != nil {
			w.withdraw()
		}
	})
	if err == nil {
		err = s.await(ctx, func() bool { now = w.Worker; return w.Run != "" || !w.busy })
	}
	if err != nil {
		return err
	} else if now.Run == "" {
		s.change(func() { s.restate(w, machine.Cancelled, "") })
		return nil
	}
	r, err := s.options.Host.Load(now.Run)
	if err == nil {
		err = r.Cancel(ctx, watcher{s, now.Name})
	}
	if w.lookNow(); err != nil {
		return err
	}
	return s.await(ctx, w.ended)
}

// loadWorkers reads how each worker stands now, which may not be as it was saved.
func (s *Session) loadWorkers() (err error) {
	if s.workers, err = journal.SessionWorkers[*worker](s.store, s.ID); err != nil {
		return err
	}
	for _, w := range s.workers {
		if s.reserved[w.Name], w.poke = true, make(chan struct{}, 1); w.ended() {
			continue
		}
		switch begun, err := s.store.StartedBy(s.starter(w.Name), 1); {
		case err != nil:
			return err
		case w.Run != "":
			s.follow(w, w.Run)
		case len(begun) > 0:
			s.follow(w, begun[0].ID)
		case !s.options.Look || !s.Live: // else it waits for its pool there
			s.change(func() { w.Status = machine.Stopped })
		}
	}
	return nil
}

// resumeWorkers starts again those that nothing drives and that wait for no person. The lock is held.
func (s *Session) resumeWorkers() {
	for _, w := range s.workers {
		asks := slices.ContainsFunc(s.questions, func(q *question) bool { return q.From == w.Name })
		if !w.busy && (w.Status == machine.Stopped || w.Status == machine.Waiting && !asks) {
			s.emit(Event{Kind: Notice, Text: w.Name + " is resumed"})
			_ = s.queue(w) // it fails only when the session is closing
		}
	}
}
