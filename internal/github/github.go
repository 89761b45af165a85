// Package github makes the actions of github stages. Each looks before it acts,
// so that repeating it after a crash has no second effect. None retries: a
// Setback tells the caller when to.
package github

import (
	"context"
	"fmt"
	"iter"

	"github.com/fleet/fleet/definitions"
)

// A Request holds the keys of an action, or of an intake's github.
type Request struct {
	Repo, Trust                     string
	Number                          int
	Ref, Branch, Base, Head, Method string
	Message, Title, Body            string
	Draft, ToDefault                bool
	Add, Remove                     []string
	Labels                          []string
	State                           string
}

// A Caller is a step that calls on GitHub.
type Caller struct {
	Env []string
	Dir string // its workspace
	Tag string // marks the processes that it starts
	// Visit is the same for every attempt at the step, and for nothing else in any run.
	Visit string
	// StateDir is a folder that lasts as long as the run.
	StateDir string
	// Commit commits the workspace, if it has changes.
	Commit func(ctx context.Context, message string) error
}

// Do makes an action, and returns one of the types of package resource.
func (c Caller) Do(ctx context.Context, action string, q Request) (any, error) {
	if action == definitions.Push {
		return c.push(ctx, q)
	}
	r, err := c.Open(ctx, q)
	if err != nil {
		return nil, err
	}
	out, err := r.do(ctx, action)
	return out, r.explain(err)
}

func (r *Repository) do(ctx context.Context, action string) (_ any, err error) {
	switch action {
	case definitions.ReadChecks:
		return r.checks(ctx)
	case definitions.OpenPull:
		return r.openPull(ctx)
	}
	if r.Number == 0 {
		if r.Number, err = r.ownPull(ctx); err != nil {
			return nil, err
		}
	}
	switch action {
	case definitions.ReadIssue:
		return r.issue(ctx)
	case definitions.ReadPull:
		return r.pull(ctx)
	case definitions.Comment:
		return r.comment(ctx)
	case definitions.Label:
		return r.label(ctx)
	case definitions.AwaitReview:
		return r.review(ctx)
	case definitions.Merge:
		return r.merge(ctx)
	}
	return nil, fmt.Errorf("there is no action %q", action)
}

// collect reads every page of a list.
func collect[T any](pages iter.Seq2[T, error]) (list []T, err error) {
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}
