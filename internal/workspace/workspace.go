// Package workspace snapshots a working tree and puts protected files back.
package workspace

import (
	"context"
	"errors"
)

// Workspace is the folder that a run works in.
type Workspace struct{}

// Rules are globs relative to the workspace.
type Rules struct{ Protect, MayEdit, MayAdd []string }

// Revert tells what Restore put back.
type Revert struct {
	Paths   []string
	Command string
}

// New returns the workspace at dir.
func New(dir, stateDir, run string) *Workspace { return &Workspace{} }

// Snapshot records the working tree.
func (w *Workspace) Snapshot(ctx context.Context, name string) (tree string, err error) {
	return "", errors.ErrUnsupported
}

// Diff returns a patch from a snapshot to now.
func (w *Workspace) Diff(ctx context.Context, sinceTree string) (string, error) {
	return "", errors.ErrUnsupported
}

// Guard records the present state.
func (w *Workspace) Guard(ctx context.Context) error { return errors.ErrUnsupported }

// Restore puts protected files back.
func (w *Workspace) Restore(ctx context.Context, rules Rules) (Revert, error) {
	return Revert{}, errors.ErrUnsupported
}

// Release forgets the guard.
func (w *Workspace) Release() error { return errors.ErrUnsupported }
