package stages

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// A phase is how far an errand has come. Each is on disk before what it allows begins.
type phase int

const (
	unmade     phase = iota // the worktree is not ready
	working                 // the agent is at its task
	worked                  // Work holds what it did
	landing                 // Work is being laid on the Space
	conflicted              // Work is being laid on the worktree
	resolving               // the agent is at the conflicts
	merged
	leaving // tentative work is being taken out of the Space
)

// An errand is an agent's work in a worktree of its own. It is kept on disk, so
// that after a crash the agent does not repeat work that it finished, and
// nothing is merged twice.
type errand struct {
	Name  string
	At    machine.Address
	Own   engine.Space
	Phase phase
	// What is left to merge is the change from the tree From to Work.Tree.
	From  string
	Work  worktree.Merge
	Open  []string // the conflicts that stand
	Tries int      // at resolving them
	// Trial is the whole change that tentative work made to the Space, and Leaving what is left of taking it out.
	Trial, Leaving workspace.Span
	// Boot is set while the worktree has files that were not flushed: it is sound only until the computer restarts.
	Boot string

	Output, Text value.Value
	Session      string
	Unreported   unreported
}

// unreported is what the engine has yet to hear of.
type unreported struct {
	Usage    machine.Usage
	Reverted []string
	Reapply  string
}

// errandOf finds a step's errand, or returns one that is unmade.
//
// An agent's attempts and visits use one folder while they can, since a provider
// may tie a conversation to its folder. So a retry goes on from what a failed
// attempt left, as in a shared tree. A worktree that is kept is never used again.
func (x *Executor) errandOf(at machine.Address) (*errand, error) {
	usual := machine.Address{Path: at.Path, Stage: at.Stage, Item: at.Item, Step: at.Step}
	var e *errand
	for _, label := range []string{usual.String(), at.String() + "#again"} {
		name := worktree.Name("", x.Run, label)
		e = &errand{Name: name}
		if data, err := os.ReadFile(x.errandFile(name)); err == nil {
			if err := gob.NewDecoder(bytes.NewReader(data)).Decode(e); err != nil {
				return nil, err
			}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		switch {
		case e.At == at, e.At.Visit == at.Visit && e.Phase == working:
			e.At = at
			return e, nil
		case e.Phase == unmade, e.Phase == merged:
			return &errand{Name: name, At: at}, nil
		}
	}
	return e, nil
}

// Landed returns just what an agent that worked apart has merged, if anything.
func (x *Executor) Landed(at machine.Address) ([]workspace.Span, error) {
	e, err := x.errandOf(at)
	if err != nil || e.Phase != merged && e.Phase != landing || e.From == e.Work.Tree {
		return nil, err
	}
	return []workspace.Span{{From: e.From, To: e.Work.Tree}}, nil
}

func (x *Executor) errandFile(name string) string { return filepath.Join(x.spaceState(name), "errand") }

// save uses gob because file names need not be UTF-8.
func (x *Executor) save(e *errand, reached phase) error {
	var data bytes.Buffer
	e.Phase = reached
	if err := gob.NewEncoder(&data).Encode(e); err != nil {
		return err
	}
	return durable.WriteFile(x.errandFile(e.Name), data.Bytes())
}
