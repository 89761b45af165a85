package schedule

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/redact"
)

// A world is the real daemon and store under a fake clock. Its runs are in the journal, but have no process.
type world struct {
	*testing.T
	Params

	mu    sync.Mutex
	wakes []time.Time
	// work is what a new or resumed run does, on a goroutine of its own. By default it succeeds at once.
	work func(*journal.Run)
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC)))
		w := &world{T: t}
		w.Params = Params{Home: t.TempDir(), Start: w.start, Log: func(string, ...any) {}, Poll: time.Second}
		var err error
		if w.Store, err = journal.Open(w.Home); err != nil {
			t.Fatal(err)
		}
		defer w.Store.Close()
		w.work = func(r *journal.Run) { w.stop(r, machine.Succeeded, "") }
		test(w)
		time.Sleep(time.Hour) // for the last runs to end
	})
}

func (w *world) check(err error) {
	if w.Helper(); err != nil {
		w.Error(err)
	}
}

func (w *world) stop(r *journal.Run, status machine.Status, reason string) {
	w.check(r.Record(status, journal.Summary{Reason: reason, Stopped: time.Now().Add(time.Millisecond)}))
}

func (w *world) start(call launch.Call, starter string) (err error) {
	var r *journal.Run
	if call.Words[0] == "resume" {
		w.mu.Lock()
		w.wakes = append(w.wakes, time.Now())
		w.mu.Unlock()
		if r, err = w.Store.Find(call.Words[1], ""); err == nil {
			w.check(r.Own())
			err = r.Record(machine.Running, journal.Summary{})
		}
	} else if r, err = w.Store.Create(journal.Header{Starter: starter, Started: time.Now()}, nil); err == nil {
		err = r.Commit(nil)
	}
	if err != nil {
		r.Close()
		return err
	}
	go func() {
		defer r.Close()
		w.work(r)
	}()
	return nil
}

func (w *world) add(id, when, zone string, terms journal.Terms) {
	spec := mustParse(w.T, when, zone)
	terms.When, terms.Zone, terms.Words = spec.String(), zone, []string{"run"}
	_, err := w.Store.AddSchedule(journal.Schedule{ID: id, Terms: terms, Next: spec.Next(time.Now())})
	w.check(err)
}

// serve starts a daemon, and returns what stops it.
func (w *world) serve() (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var daemon sync.WaitGroup
	p := w.Params
	daemon.Go(func() { w.check(Serve(ctx, p)) })
	synctest.Wait()
	return func() {
		synctest.Wait()
		cancel()
		daemon.Wait()
	}
}

func (w *world) serveFor(d time.Duration) {
	defer w.serve()()
	time.Sleep(d)
}

// runs returns a schedule's runs, newest first.
func (w *world) runs(id string) []*journal.Run {
	found, err := w.Store.StartedBy(firedPrefix+id+"/", -1)
	w.check(err)
	return found
}

func (w *world) listing(id string) Listing {
	s, err := w.Store.Schedule(id)
	w.check(err)
	l, err := Describe(w.Store, s, redact.New(nil))
	w.check(err)
	return l
}

func (w *world) expect(id string, started, skipped, missed int) {
	w.Helper()
	got := w.listing(id).Totals
	if runs := len(w.runs(id)); runs != started || got[journal.Started] != started || got[journal.Skipped] != skipped || got[journal.Missed] != missed {
		w.Errorf("%s has %d runs and %v; want %d started, %d skipped, %d missed", id, runs, got, started, skipped, missed)
	}
}
