package coordinator

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/redact"
)

// A feed carries a session's changes to the journal, and then to its subscribers.
type feed struct {
	kept    bool           // a session that has only been looked at is not
	events  []Event        // of the change that is being made
	entries []any          // of the transcript, not yet saved
	dirty   map[string]any // workers, likewise
	unsaved error          // why the last save failed
	changed chan struct{}  // closed and replaced by each change
	readers map[*reader]bool
	closed  bool
}

// A reader holds what a subscriber has yet to take.
type reader struct{ backlog []Event }

func newFeed() feed {
	return feed{dirty: map[string]any{}, changed: make(chan struct{}), readers: map[*reader]bool{}}
}

// change runs edit under the lock, saves what it did as one commit, and then tells of it.
func (s *Session) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if edit(); s.kept && !s.closed && !s.options.Look {
		s.save()
	}
	s.publish()
}

// tell gives news that changes nothing else.
func (s *Session) tell(kind Kind, text string) {
	if kind.transcribed() {
		s.change(func() { s.emit(Event{Kind: kind, Text: text}) })
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emit(Event{Kind: kind, Text: text})
	s.publish()
}

func (k Kind) transcribed() bool {
	return !slices.Contains([]Kind{Delta, Queued, Busy, Idle, Stuck}, k)
}

// emit adds an event to the change that is being made.
func (s *Session) emit(e Event) {
	e.Time, e.Text = time.Now(), s.safe(e.Text)
	if s.events = append(s.events, e); e.Kind.transcribed() {
		s.entries = append(s.entries, e)
	}
}

// save keeps what it could not write for the next time.
func (s *Session) save() {
	s.Updated = time.Now()
	err := s.store.SaveSession(journal.SessionChange{ID: s.ID, Project: s.Workspace, State: s.state, Workers: s.dirty, Events: s.entries})
	if err == nil {
		s.entries = nil
		clear(s.dirty)
	} else if s.unsaved == nil {
		s.emit(Event{Kind: Failure, Text: fmt.Sprint("the session cannot be saved: ", err)})
	}
	s.unsaved = err
}

func (f *feed) publish() {
	for r := range f.readers {
		r.backlog = append(r.backlog, f.events...)
	}
	close(f.changed)
	f.events, f.changed = nil, make(chan struct{})
}

func (f *feed) closeFeed() {
	f.closed = true
	f.publish()
}

// await blocks until done, which is asked under the lock, is true.
func (s *Session) await(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		met, changed := done(), s.changed
		s.mu.Unlock()
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Subscribe returns the end of the transcript, and every event after it, in order.
// A slow reader holds nothing up. The channel is closed by cancel, and after Close once it is drained.
func (s *Session) Subscribe() (past []Event, events <-chan Event, cancel func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	past, r, out := s.transcript(s.options.Host.Config.Session.ResumeWindow), new(reader), make(chan Event)
	ctx, stop := context.WithCancel(context.Background())
	s.readers[r] = true
	go s.relay(ctx, r, out)
	return past, out, sync.OnceFunc(func() {
		stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.readers, r)
	})
}

func (s *Session) relay(ctx context.Context, r *reader, out chan<- Event) {
	defer close(out)
	for closed := false; !closed; {
		var batch []Event
		if s.await(ctx, func() bool { batch, r.backlog, closed = r.backlog, nil, s.closed; return batch != nil || closed }) != nil {
			return
		}
		for _, e := range batch {
			select {
			case out <- e:
			case <-ctx.Done():
				return
			}
		}
	}
}

// transcript returns its last entries, or for 0 all of them. The lock is held.
func (s *Session) transcript(last int) []Event {
	past, err := journal.SessionEvents[Event](s.store, s.ID, last)
	if err != nil {
		past = []Event{{Kind: Failure, Time: time.Now(), Text: s.safe(fmt.Sprint("the transcript cannot be read: ", err))}}
	}
	for _, e := range s.entries {
		past = append(past, e.(Event))
	}
	return past
}

func (s *Session) safe(text string) string {
	return s.options.Host.Redactor.String(redact.Printable(text))
}
