package coordinator

import (
	"context"
	"errors"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/stages"
)

var errClosed = errors.New("the session is closing")

func (s *Session) poolOf(w *worker) chan struct{} {
	switch {
	case w.Loop:
		return make(chan struct{}, 1)
	case w.Job != nil:
		return s.agents
	}
	return s.workflows
}

// call is a command line of fleet's, under the session's flags.
func (s *Session) call(words []string) launch.Call {
	var flags []string
	for _, f := range s.flags() {
		flags = append(flags, f.String())
	}
	return launch.Call{Dir: s.options.Host.Dir, Env: s.options.Host.Env, Words: append(flags, words...)}
}

// adopt counts a process that has been started as one of a worker's drivers.
func (s *Session) adopt(w *worker, p launch.Started, after func()) {
	followed := make(chan struct{})
	s.change(func() {
		if s.drive(w, func() error { defer after(); <-followed; s.outlast(p); return nil }) != nil {
			p.Interrupt()
		}
	})
	s.follow(w, p.Run)
	close(followed)
}

// outlast waits for a process, which Close interrupts.
func (s *Session) outlast(p launch.Started) {
	defer context.AfterFunc(s.ctx, p.Interrupt)()
	<-p.Ended
}

// drive runs one of a worker's drivers. The lock is held.
func (s *Session) drive(w *worker, driver func() error) error {
	started := s.spawn(func() {
		err := driver()
		s.change(func() {
			if w.drivers--; s.ctx.Err() == nil {
				w.fault = err
			}
			if w.Run == "" && w.fault != nil {
				w.busy = false
				s.restate(w, machine.Failed, err.Error())
			} else if w.Run == "" {
				w.busy, w.Status = false, machine.Stopped
			}
		})
		w.lookNow()
	})
	if !started {
		return errClosed
	}
	w.drivers++
	w.lookNow()
	w.busy, w.recent, w.fault = true, true, nil
	return nil
}

// queue has a worker begin, or carry on, once its pool has room. The lock is held.
func (s *Session) queue(w *worker) error {
	waiting, withdraw := context.WithCancel(s.ctx)
	w.withdraw, w.Status = withdraw, machine.Pending
	return s.drive(w, func() error {
		defer withdraw()
		pool := s.poolOf(w)
		if s.takePlace(waiting, w, pool) {
			defer func() { <-pool }()
		}
		s.mu.Lock()
		withdrawn, run := waiting.Err() != nil, w.Run
		w.withdraw = nil
		s.mu.Unlock()
		switch {
		case withdrawn:
			return nil
		case w.Job != nil:
			return s.driveAgent(w, run)
		}
		return s.driveCommand(w, run)
	})
}

// takePlace says so if the worker has to wait.
func (s *Session) takePlace(ctx context.Context, w *worker, pool chan<- struct{}) (taken bool) {
	select {
	case pool <- struct{}{}:
		return true
	default:
		s.change(func() { s.announce(w) })
	}
	select {
	case pool <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Session) driveCommand(w *worker, run string) error {
	words := w.Words
	if run != "" {
		words = []string{"resume", run}
	}
	p, err := s.call(words).Start(s.options.Host.Config.Home, s.starter(w.Name))
	if err == nil {
		s.follow(w, p.Run)
		s.outlast(p)
	}
	return err
}

// driveAgent drives a worker in this process, which serves its tools.
func (s *Session) driveAgent(w *worker, run string) error {
	h, err := s.host(s.starter(w.Name))
	if err != nil {
		return err
	}
	crew, err := crewOf(h)
	if err != nil {
		return err
	}
	tools := s.workerTools(w, crew.Topology)
	company := &stages.Company{Briefing: func() string { return workerBriefing(w.Name, tools != nil) }}
	if tools != nil {
		grant, err := s.tools.Grant(h.Starter, tools)
		if err != nil {
			return err
		}
		defer grant.Revoke()
		company.Tools = grant
	}
	if run != "" {
		r, err := h.Open(run)
		if err != nil {
			return err
		}
		r.Company = company
		return r.Resume(s.ctx, s.flags(), watcher{s, w.Name})
	}
	r, err := h.NewSolo(w.Job.solo(), s.flags())
	if err != nil {
		return err
	}
	defer r.Close()
	r.Company, r.UnderWay = company, func() { s.follow(w, r.ID) }
	return r.Drive(s.ctx, h.Config, watcher{s, w.Name})
}
