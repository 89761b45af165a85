// Package coordinator holds a conversation with the agent that leads a crew. It
// draws nothing: the terminal and the channels all work through a Session.
package coordinator

import (
	"errors"

	"github.com/fleet/fleet/internal/complete"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// Options say which session to open, and with what.
type Options struct {
	Host  *runs.Host
	Flags []config.Flag // of the command line; workers and commands get them too
	// Resume is a session's id, a prefix of one, its name or "last"; "" begins a new one.
	Resume string
}

// A Session is a conversation and its workers. It is safe for concurrent use.
type Session struct{}

// Open begins or resumes a session, which this process owns until Close.
func Open(Options) (*Session, error) { return nil, errors.ErrUnsupported }

// List returns the sessions of a host's project, or with all of every project, latest first.
func List(h *runs.Host, all bool) ([]Info, error) { return nil, errors.ErrUnsupported }

// Submit takes a prompt or a slash command, and returns at once. Prompts queue
// while the coordinator is busy; commands do not. What comes of it is told in events.
func (s *Session) Submit(text string) {}

// Subscribe returns the end of the transcript, and every event after it, in order.
// A slow reader holds nothing up. The channel is closed by cancel, and by Close.
func (s *Session) Subscribe() (past []Event, events <-chan Event, cancel func()) { return }

// Status says how the session stands.
func (s *Session) Status() Status { return Status{} }

// Questions returns those that are open, oldest first.
func (s *Session) Questions() []Question { return nil }

// Answer closes a question.
func (s *Session) Answer(id string, a Answer) error { return errors.ErrUnsupported }

// Workers returns the session's workers, oldest first.
func (s *Session) Workers() []Worker { return nil }

// Log returns a reader of a worker's log. Each call of Next gives what is new.
func (s *Session) Log(worker string) (*runs.Logs, error) { return nil, errors.ErrUnsupported }

// Spawn starts a worker.
func (s *Session) Spawn(Job) (Worker, error) { return Worker{}, errors.ErrUnsupported }

// Commands lists the slash commands: the session's own, then workflows, then fleet's.
func (s *Session) Commands() []Command { return nil }

// Complete returns the words that could replace the last word of a slash command.
func (s *Session) Complete(line string) []complete.Candidate { return nil }

// Interrupt ends the coordinator's turn and any command that is printing, and
// reports whether there was one. Workers go on.
func (s *Session) Interrupt() bool { return false }

// Close interrupts all that the session is doing, so that resuming it carries on. It may be called again.
func (s *Session) Close() error { return nil }
