// Package temporal keeps runs and schedules on a Temporal service, for the same
// commands that keep them on one computer. Package flow is a run's workflow,
// and package worker does its steps.
package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"go.temporal.io/api/serviceerror"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/link"
	"github.com/fleet/fleet/internal/worktree"
)

// A Service is Temporal as one command sees it, from one folder.
type Service struct {
	*link.Link
	ctx  context.Context
	host *runs.Host
	home string // for what is kept here of its runs
}

// Dial connects a host to the service that its settings name.
func Dial(ctx context.Context, host *runs.Host) (*Service, error) {
	l, err := link.Dial(ctx, link.Params{Settings: host.Config.Temporal, Getenv: host.Getenv, Log: slog.DiscardHandler})
	return &Service{l, ctx, host, filepath.Join(host.Config.Home, "temporal")}, err
}

// A project is a workspace in a checkout that has a remote.
type project struct {
	worktree.Repo
	address string
}

func (s *Service) project() (p project, err error) {
	if p.Repo, err = worktree.At(s.host.Workspace()); err == nil {
		p.address, err = ferry.Address(s.ctx, p.Root, s.Settings.Remote)
	}
	if git.SaidNo(err) {
		err = fmt.Errorf("%s has no remote %q; add one, or set temporal.remote", p.Root, s.Settings.Remote)
	}
	if err != nil {
		return p, runs.Usage(fmt.Errorf("a run's files reach Temporal's workers through a git remote, but %w", err))
	}
	return p, nil
}

// New implements runs.Remote. It sends nothing anywhere.
func (s *Service) New(h journal.Header, p *plan.Plan, with map[string]any) (*runs.Run, error) {
	here, err := s.project()
	if err != nil {
		return nil, err
	} else if h.Base == "" {
		return nil, runs.Usage(fmt.Errorf("a run on Temporal begins from a commit, and %s has none", here.Root))
	}
	id := make([]byte, 6)
	_, _ = rand.Read(id) // it never fails
	c, err := s.course(flow.Spec{
		Run: fmt.Sprintf("%x", id), Shelf: fmt.Sprintf("%x", id), Header: h, Repository: here.address, Prefix: here.Prefix,
		Bucket: s.Settings.Bucket, Secret: rand.Text() + rand.Text(), Keep: s.Settings.Keep, MaxWorkers: s.host.Config.MaxWorkers, Heartbeat: s.Settings.Heartbeat,
	})
	if err != nil {
		return nil, err
	}
	if c.run = s.host.Elsewhere(c.stored, p, with, c); flow.Has(p, plan.Tasks) {
		c.spec.TaskGates = s.host.TaskGates()
	}
	c.spec.Budget, err = c.run.Budget()
	return c.run, err
}

// pack puts a new run's definitions and params in its spec.
func (c *course) pack() error {
	with, err := c.run.Params()
	if err != nil {
		return err
	}
	began, err := engine.Beginning(c.values, with)
	if c.spec.Inputs = began.Inputs; err == nil {
		c.spec.Files, err = flow.Pack(c.values, c.run.Machine.Plan.Files)
	}
	return err
}

// Open implements runs.Remote.
func (s *Service) Open(name string) (*runs.Run, error) {
	id, err := s.find(name)
	if err != nil {
		return nil, err
	}
	spec, err := s.Spec(s.ctx, id)
	if errors.As(err, new(*serviceerror.NotFound)) || err == nil && spec.Run != id {
		return nil, noRun(name)
	} else if err != nil {
		return nil, err
	}
	c, err := s.course(spec)
	if err != nil {
		return nil, err
	}
	p, err := spec.Plan(c.values, spec.Policy)
	if err != nil {
		return nil, fmt.Errorf("the definitions of run %s: %s", id, err.Error())
	}
	c.run = s.host.Elsewhere(c.stored, p, nil, c)
	return c.run, nil
}
