// Package coordinator holds a conversation with the agent that leads a crew. It
// draws nothing: the terminal and the channels all work through a Session.
//
// Each turn and each worker is a run on the one engine. A session only decides
// which to start, and keeps what links them: the queue, the notes and the transcript.
package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/complete"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator/toolserver"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
)

// Options say which session to open, and with what.
type Options struct {
	Host  *runs.Host
	Flags []config.Flag // of the command line; workers and commands get them too
	// Resume is a session's id, a prefix of one, its name or "last"; "" begins a new one.
	Resume string
	Name   string
	// Alone puts one agent that does the work itself in the coordinator's place.
	Alone bool
	// Once says that the session is opened for one call of Do, with nobody there to answer.
	Once bool
	// Look says that the call only reports, as Looks tells. The session may then be open elsewhere, and is left as it is.
	Look bool
	// Reach says that the call acts only on workers' runs, as Reaches tells. If the session is open elsewhere, that is a Look.
	Reach bool
	// Commands are fleet's own, which work as slash commands too.
	Commands []Command
	// Complete gives the words that could follow others on fleet's command line.
	Complete func(before []string, word string) []complete.Candidate
}

// A Session is a conversation and its workers. It is safe for concurrent use.
type Session struct {
	options Options
	opened  time.Time
	store   *journal.Store
	lock    *flock.Flock
	tools   toolserver.Server
	ctx     context.Context
	end     context.CancelFunc
	closing func() error
	// agents and workflows are the pools, with an element for each that is at work.
	agents, workflows chan struct{}

	mu sync.Mutex
	state
	feed
	jobs      sync.WaitGroup
	workers   []*worker
	reserved  map[string]bool // workers' names
	questions []*question
	awaited   []func(ending) // for the last prompts given, that have not had their turn in full
	busy      bool
	parked    bool            // its turn waits to be resumed
	mails     map[string]bool // each different message from a worker
	outcome   result          // of the latest turn, or of the first that did not succeed
	// interrupts end the turn and the commands that are under way.
	interrupts map[*context.CancelFunc]bool
}

// Open begins or resumes a session, which this process owns until Close.
func Open(o Options) (_ *Session, err error) {
	s := &Session{options: o, opened: time.Now(), reserved: map[string]bool{}, mails: map[string]bool{}, interrupts: map[*context.CancelFunc]bool{}, feed: newFeed()}
	if s.store, err = o.Host.Store(); err != nil {
		return nil, err
	}
	s.ctx, s.end = context.WithCancel(context.Background())
	s.closing = sync.OnceValue(s.close)
	if err := s.load(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if !o.Once {
		s.carryOn()
	}
	return s, nil
}

func (s *Session) load() (err error) {
	o := s.options
	s.Info = Info{ID: strings.ToLower(rand.Text()[:8]), Workspace: o.Host.Workspace(), Crew: o.Host.Config.Crew, Started: time.Now()}
	if o.Resume != "" {
		if s.Info, err = Find(o.Host, o.Resume, false); err != nil {
			return err
		}
		o.Look = o.Look || o.Reach && s.Live
		s.options = o
	}
	if !o.Look {
		if s.lock, err = own(s.store, s.ID); err != nil {
			return err
		}
	}
	if o.Resume != "" { // read again, now that nobody else writes it
		if s.state, err = find(o.Host, s.ID, false); err != nil {
			return err
		}
	}
	if s.kept, s.Live = o.Resume != "", s.Live || !o.Look; o.Look && s.Live {
		s.busy = s.Turn != nil
	} else {
		s.Stuck = ""
	}
	s.Name, s.Alone = cmp.Or(shorten.Line(s.safe(o.Name), 80), s.Name), s.Alone || o.Alone
	for _, f := range o.Flags {
		switch {
		case f.Setting.Flag == "crew":
			s.Crew = f.Value
		case f.Setting.Kept:
			s.Flags = append(slices.DeleteFunc(s.Flags, func(old string) bool { return old == f.String() }), f.String())
		}
		if f.Setting.Flag == "effort" {
			s.Effort = ""
		}
	}
	h, err := s.host("")
	if err == nil {
		_, err = h.PlanParams(h.Catalog)
	}
	if err != nil {
		return err
	}
	s.agents = make(chan struct{}, h.Config.MaxWorkers)
	if s.workflows = s.agents; !h.Config.Session.OnePool {
		s.workflows = make(chan struct{}, h.Config.MaxWorkflows())
	}
	for _, q := range s.Asked {
		s.questions = append(s.questions, &question{Question: q})
	}
	if s.kept = s.kept || s.Name != ""; o.Name != "" {
		s.change(func() {})
	}
	return s.loadWorkers()
}

// carryOn takes up all that was under way when the session was last open.
func (s *Session) carryOn() {
	s.change(func() {
		s.resumeWorkers()
		s.busy = s.Turn != nil || len(s.Queue) > 0
		s.spawn(s.converse)
	})
}

// spawn runs a job that Close waits for, unless the session is closing. The lock is held.
func (s *Session) spawn(job func()) (started bool) {
	if started = s.ctx.Err() == nil; started {
		s.jobs.Go(job)
	}
	return started
}

// interruptible returns a context that Interrupt ends.
func (s *Session) interruptible() (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupts[&cancel] = true
	return ctx, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.interrupts, &cancel)
	}
}

// Interrupt ends the coordinator's turn and any command that is printing, and
// reports whether there was one. Workers go on.
func (s *Session) Interrupt() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for cancel := range s.interrupts {
		(*cancel)()
	}
	if s.Turn != nil {
		s.Turn.interrupted = true
	}
	return len(s.interrupts) > 0 || s.Turn != nil
}

// Close interrupts all that the session is doing, so that resuming it carries on. It may be called again.
func (s *Session) Close() error { return s.closing() }

func (s *Session) close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.jobs.Wait()
	err := s.tools.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closeFeed(); s.lock == nil {
		return err
	}
	if err = errors.Join(err, s.lock.Close()); !s.kept {
		err = errors.Join(err, os.RemoveAll(s.store.SessionDir(s.ID)))
	}
	if s.unsaved != nil {
		err = errors.Join(err, fmt.Errorf("the session's last changes are not saved: %w", s.unsaved))
	}
	return err
}
