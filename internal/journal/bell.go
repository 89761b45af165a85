package journal

import (
	"errors"
	"os"

	"github.com/fsnotify/fsnotify"
)

// bell is a file that is written after each change to the Agenda. The database itself will not do:
// it is written before a commit can be read, and on macOS to watch it would drop SQLite's locks.
func (s *Store) bell() string { return s.path + ".bell" }

// ring does nothing until a daemon has listened. One that misses it looks again before long.
func (s *Store) ring() {
	if f, err := os.OpenFile(s.bell(), os.O_WRONLY, 0); err == nil {
		_, _ = f.WriteString("\n")
		_ = f.Close()
	}
}

func (r *Run) ring() {
	if r.Starter != "" {
		r.store.ring()
	}
}

// Listen returns a channel that has a value once any process has added a schedule,
// or begun, carried on or stopped a run that has a starter.
func (s *Store) Listen() (bell <-chan struct{}, stop func() error, err error) {
	createOnce(s.bell(), "")
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, nil, err
	} else if err := watcher.Add(s.bell()); err != nil {
		return nil, nil, errors.Join(err, watcher.Close())
	}
	rung := make(chan struct{}, 1)
	go func() {
		for open := true; open; {
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors: // events were lost
			}
			select {
			case rung <- struct{}{}:
			default:
			}
		}
	}()
	return rung, watcher.Close, nil
}
