package coordinator

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

const (
	// A run that no process drives, as at an approval, changes only when someone takes it up from elsewhere.
	lookEvery, lookAtRest = 250 * time.Millisecond, 3 * time.Second
	// maxResult bounds what a session holds of a worker's result. Its run has the whole.
	maxResult = 20_000
)

// A follower keeps a worker in step with its run's journal, whichever process writes that.
type follower struct {
	s      *Session
	w      *worker
	run    *runs.Run
	seen   sighting
	stalls Stalls
}

// A sighting is all that can change without an event.
type sighting struct {
	status       machine.Status
	live, driven bool
}

func (w *worker) lookNow() {
	select {
	case w.poke <- struct{}{}:
	default:
	}
}

// follow looks at a worker's run now, and from then on until it has ended.
func (s *Session) follow(w *worker, run string) {
	s.mu.Lock()
	again := w.followed
	w.followed = true
	s.mu.Unlock()
	if again {
		w.lookNow()
		return
	}
	r, err := s.options.Host.Open(run)
	f := &follower{s: s, w: w, run: r, stalls: Stalls{Since: s.opened}}
	if f.goesOn(err) {
		s.change(func() { w.followed = s.spawn(f.watch) })
	}
}

func (f *follower) watch() {
	for closing := f.s.ctx.Done(); ; {
		pause := lookAtRest
		if f.seen.live || f.seen.driven {
			pause = lookEvery
		}
		select {
		case <-time.After(pause):
		case <-f.w.poke:
		case <-closing:
			closing = nil
		}
		if !f.goesOn(nil) {
			return
		}
	}
}

// goesOn looks once. A run that cannot be read is a worker that has failed.
func (f *follower) goesOn(err error) (more bool) {
	s, w := f.s, f.w
	if err == nil {
		err = f.look()
	}
	if err != nil {
		s.change(func() {
			w.busy = false
			s.restate(w, machine.Failed, err.Error())
		})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w.followed = err == nil && (w.drivers > 0 || f.seen.driven || !w.ended() && s.ctx.Err() == nil)
	return w.followed
}

func (f *follower) look() error {
	s, w, r := f.s, f.w, f.run
	s.mu.Lock()
	now, moved := sighting{driven: w.drivers > 0}, false
	s.mu.Unlock()
	now.live = r.Live() // before the events, so that those of a process that has gone are all read
	stuck := ""
	if err := r.CatchUp(func(e machine.Event) { moved, stuck = true, cmp.Or(f.stalls.See(e), stuck) }); err != nil {
		return err
	} else if stuck != "" && w.Job == nil { // the engine tells of an agent's, which this process drives
		s.change(func() { s.escalate(w.Name + ": " + stuck) })
	}
	if err := r.Refresh(); err != nil {
		return err
	}
	s.mu.Lock()
	now.status, moved = r.Status, moved || w.busy != (now.live || now.driven)
	s.mu.Unlock()
	if !moved && now == f.seen {
		return nil
	}
	report, err := r.Report(false)
	if err != nil {
		return err
	}
	f.seen = now
	s.change(func() { f.update(report) })
	return nil
}

// update brings the worker up to date. It has ended only once its process has.
func (f *follower) update(report *runs.Report) {
	s, w, status := f.s, f.w, report.Status
	w.Run, w.Usage, w.Stopped, s.dirty[w.Name] = report.Run, report.Usage, report.Stopped, w
	w.busy = f.seen.live || f.seen.driven || w.drivers > 0
	w.recent = w.recent || w.busy
	text := gist(report, w.Job != nil)
	switch {
	case w.withdraw != nil:
		status, text = machine.Pending, ""
	case w.busy && (status != machine.Waiting || !f.run.Ended() && len(report.Waiting) == 0):
		status, text = machine.Running, ""
	case w.fault != nil:
		text = w.fault.Error()
	}
	waits := slices.DeleteFunc(report.Waiting, func(wait runs.WaitReport) bool { return !wait.For.ForPerson() || f.run.Ended() })
	waits = s.settleApprovals(w, waits)
	s.restate(w, status, text)
	for _, wait := range waits {
		s.pose(&question{Question: QuestionOf(w.Name, wait), worker: w, step: wait.Stage})
	}
}

// restate records a worker's status, and tells of a change. The lock is held.
func (s *Session) restate(w *worker, status machine.Status, text string) {
	if text = s.safe(text); len(text) > maxResult {
		text = strings.ToValidUTF8(text[:maxResult], "") + "…\n(the rest: fleet show " + w.Run + ")"
	}
	before := w.Status
	if w.Status, w.Result, s.dirty[w.Name] = status, text, w; status == before {
		return
	}
	if s.announce(w); w.ended() || status == machine.Waiting {
		s.Notes = append(s.Notes, note{Text: w.report(), Report: w.Turn != 0 && (status == machine.Succeeded || status == machine.Failed)})
	}
}

func (s *Session) announce(w *worker) {
	s.emit(Event{Kind: WorkerChanged, Text: w.headline(), Worker: new(w.Worker)})
}
