// Package tasks keeps a project's tasks: a durable graph, in which a task is
// done when its gates say so. It schedules nothing; an intake lists what is ready.
package tasks

import (
	"fmt"
	"slices"
)

// A State says where a task stands.
type State string

// The states of a task.
const (
	Ready   State = "ready"
	Waiting State = "waiting" // for tasks that are still to do
	Blocked State = "blocked" // by a task that failed
	Running State = "running"
	Done    State = "done"
	// Unverified work was merged although its gates failed. What follows it may start.
	Unverified State = "unverified"
	Failed     State = "failed"
)

// A Spec is what is asked of a task.
type Spec struct {
	// ID is the next free number unless it is given.
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Details string   `json:"details"`
	After   []string `json:"after"` // the ids of the tasks that it waits for
	// Gates are names of gates that may load here and need no params. A task holds no command.
	Gates []string `json:"gates"`
	// AddsTests lets it create test files that a gate protects.
	AddsTests bool `json:"addsTests"`
	// MayEdit are globs of the protected files that it may change. Only a Person gives them.
	MayEdit []string `json:"mayEdit"`
}

// A Task is a Spec and what has become of it.
type Task struct {
	Spec
	State State  `json:"state"`
	Note  string `json:"note"` // why it is in that state
	Run   string `json:"run"`  // that works on it, or last did; none if it was marked done by hand
	// Checked says that it is done because its gates passed, and not on anyone's word.
	Checked bool `json:"checked"`
	// DefaultGate says that it came with no gate, and was given the project's.
	DefaultGate bool `json:"defaultGate"`
}

// HeldTo returns the task with a gate, if it has none and gate is not "".
// Nobody has said whether it needs new tests, so it may add some.
func (t Task) HeldTo(gate string) Task {
	if len(t.Gates) == 0 && gate != "" {
		t.Gates, t.AddsTests, t.DefaultGate = []string{gate}, true, true
	}
	return t
}

// Finished reports whether the tasks that wait for it may start.
func (t Task) Finished() bool { return t.State == Done || t.State == Unverified }

// Outstanding reports whether it can still be done with nobody stepping in.
func (t Task) Outstanding() bool { return t.State == Ready || t.State == Waiting || t.State == Running }

// Binding reports whether its gates must pass when a loop ends: it is outstanding, or a run has done it.
func (t Task) Binding() bool { return t.Outstanding() || t.State == Done && t.Run != "" }

// A Gate is one that a task may name.
type Gate struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// A List is tasks in the order in which they were added.
type List []Task

// In returns the tasks that are in any of the states.
func (l List) In(states ...State) List {
	return slices.DeleteFunc(slices.Clone(l), func(t Task) bool { return !slices.Contains(states, t.State) })
}

// A Refusal says why a request cannot be met. Nothing was changed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }
