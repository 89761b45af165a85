package coordinator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
)

// state is what is kept of a session, beside its workers and its transcript.
type state struct {
	Info
	Alone  bool     // one agent does the work itself
	Flags  []string // those that stay, as with a run
	Effort string

	Conversation string // the provider's name for it
	Queue        []string
	Turn         *turn  // the one that is under way
	Notes        []note // for the next
	Failures     int    // of turns, in a row
	Stuck        string // why it waits for a person, while it is open
	Unfinished   string // why the last turn did not succeed
	Earlier      int    // how many workers there were before the latest job
	Asked        []Question
	Tasks        []string // that the coordinator has made or changed
	Serial       int      // numbers turns and questions
	Turns        int
	Usage        machine.Usage // of the turns
}

// A turn is one prompt for the coordinator.
type turn struct {
	Serial int
	Input  string // "" for a wake
	Notes  []note
	Heard  []note // those that a tool gave it meanwhile

	interrupted bool // for an Interrupt that comes before the turn has a context
	edits       bool // it may, and so holds the checkout
}

// A note is something that happened between turns.
type note struct {
	Text         string
	Report, Mail bool // it is a reason to wake the coordinator
}

// List returns the sessions of a host's project, or with all of every project, latest first.
func List(h *runs.Host, all bool) ([]Info, error) {
	states, _, err := statesOf(h, all)
	list := make([]Info, len(states))
	for i, st := range states {
		list[i] = st.Info
	}
	return list, err
}

// isOpen reports whether a process owns a session.
func isOpen(store *journal.Store, id string) bool { return files.Locked(lockFile(store, id)) }

// Find returns the latest session that has a name, or the one whose id begins so. "last" is the latest of all.
func Find(h *runs.Host, name string, all bool) (Info, error) {
	st, err := find(h, name, all)
	return st.Info, err
}

func find(h *runs.Host, name string, all bool) (state, error) {
	states, store, err := statesOf(h, all)
	if err != nil {
		return state{}, err
	}
	if i := slices.IndexFunc(states, func(st state) bool { return name == "last" || st.Name == name }); i >= 0 {
		return states[i], nil
	}
	switch states = slices.DeleteFunc(states, func(st state) bool { return !strings.HasPrefix(st.ID, name) }); {
	case len(states) == 1:
		return states[0], nil
	case len(states) > 1:
		return state{}, usagef("more than one session starts with %q; `fleet sessions` lists them", name)
	}
	var hint string
	if _, err := store.Find(name, h.Workspace()); err == nil {
		hint = ". For the run, leave out the dashes: `fleet resume " + name + "`"
	}
	if name == "last" {
		return state{}, usagef("this project has no session to resume; --resume-all looks in every project%s", hint)
	}
	return state{}, usagef("there is no session %q; `fleet sessions` lists them, and --resume-all looks in every project%s", name, hint)
}

func statesOf(h *runs.Host, all bool) ([]state, *journal.Store, error) {
	store, err := h.Store()
	if err != nil {
		return nil, nil, err
	}
	project := h.Workspace()
	if all {
		project = ""
	}
	states, err := journal.Sessions[state](store, project)
	for i := range states {
		states[i].Live = isOpen(store, states[i].ID)
	}
	return states, store, err
}

func lockFile(store *journal.Store, id string) string {
	return filepath.Join(store.SessionDir(id), "lock")
}

// own makes this process the session's only writer. The lock dies with it.
func own(store *journal.Store, id string) (*flock.Flock, error) {
	dir := store.SessionDir(id)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil { // fleet's home may lie in a checkout
		return nil, err
	}
	lock := flock.New(lockFile(store, id))
	ctx, cancel := context.WithTimeout(context.Background(), time.Second) // a listing holds it for an instant
	defer cancel()
	_, err := lock.TryLockContext(ctx, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, usagef("session %s is open in another process; from here, /status, /workers, /stats, /send and /stop WORKER work", id)
	}
	return lock, err
}

func usagef(format string, args ...any) error { return runs.Usage(fmt.Errorf(format, args...)) }
