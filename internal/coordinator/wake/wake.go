// Package wake decides when an idle coordinator gets a turn that nobody asked for.
package wake

import (
	"context"
	"time"
)

const (
	// Debounce is how long news waits for more, so that one turn hears it all.
	Debounce = 500 * time.Millisecond
	// MaxWakes is how many wakes in a row may bring no progress.
	MaxWakes = 3
)

// A View is how a session stands.
type View struct {
	Prompted bool // a person's input waits
	Reports  bool // workers have ended that the coordinator has not heard of
	Mail     bool // a worker has written to it
	Tasks    bool // some of its tasks are still to do
	Awaiting bool // workers whose reports it awaits are at work
	Occupied bool // anything is at work, or waits for a person
	// Progress changes when, and only when, work has moved forward.
	Progress string
	// Changed is closed when the view may be out of date.
	Changed <-chan struct{}
}

// An Action is what a session should do next.
type Action int

// The actions.
const (
	Rest    Action = iota // the context has ended
	Prompt                // take the person's input
	News                  // wake it to hear its workers
	Remind                // wake it, as it has sat idle with work outstanding
	Recover               // likewise, in a fresh conversation
	Latch                 // wakes are not helping; there will be none until there is progress
	Rearm                 // there has been progress since the Latch
)

// A Waker holds the settings, and what is known of the current stretch without progress.
type Waker struct {
	OnNews  bool
	Idle    time.Duration // before a reminder; 0 for none
	Recover bool

	progress           string
	wakes              int
	latched, recovered bool
}

// Await blocks, from the moment that the coordinator falls idle, until there is something to do.
func (w *Waker) Await(ctx context.Context, look func() View) Action {
	var pending Action
	var due time.Time
	for ctx.Err() == nil {
		v := look()
		if v.Prompted || v.Progress != w.progress {
			wasLatched := w.latched
			if w.progress, w.wakes, w.latched, w.recovered = v.Progress, 0, false, false; wasLatched {
				return Rearm
			} else if v.Prompted {
				return Prompt
			}
		}
		action, delay := w.next(v)
		if action != pending {
			pending, due = action, time.Now().Add(delay)
		}
		var timer <-chan time.Time
		if pending != Rest && !time.Now().Before(due) {
			return w.spend(pending)
		} else if pending != Rest {
			timer = time.After(time.Until(due))
		}
		select {
		case <-ctx.Done():
		case <-v.Changed:
		case <-timer:
		}
	}
	return Rest
}

func (w *Waker) next(v View) (Action, time.Duration) {
	switch {
	case w.latched:
	case w.OnNews && (v.Mail || v.Reports && !v.Awaiting):
		return News, Debounce
	case w.Idle > 0 && !v.Occupied && (v.Reports || v.Mail || v.Tasks):
		return Remind, w.Idle
	}
	return Rest, 0
}

func (w *Waker) spend(wake Action) Action {
	switch w.wakes++; {
	case w.wakes <= MaxWakes:
		return wake
	case wake == Remind && w.Recover && !w.recovered:
		w.recovered = true
		return Recover
	}
	w.Latch()
	return Latch
}

// Latch stops the wakes until there is progress or a prompt.
func (w *Waker) Latch() { w.latched = true }
