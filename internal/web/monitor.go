package web

import (
	"context"
	"time"

	"github.com/fleet/fleet/internal/ops/ci"
	"github.com/fleet/fleet/internal/ops/probe"
	"github.com/fleet/fleet/internal/ops/sitrep"
	"github.com/fleet/fleet/internal/web/api"
)

// These read the settings afresh, by way of the server's own project.

func (s *Server) agents(ctx context.Context, _ api.None) ([]probe.Result, error) {
	p, err := s.project("")
	if err != nil {
		return nil, err
	}
	return probe.All(ctx, p.Host, probe.Targets(&p.Config.Ops, probe.Agent, probe.Runtime))
}

type sitrepInput struct {
	Hours int `query:"hours" json:"-" jsonschema:"how far back to list runs; by default to the baseline"`
}

func (s *Server) sitrep(ctx context.Context, in sitrepInput) (*sitrep.Report, error) {
	p, err := s.project("")
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return sitrep.Take(ctx, p.Host, time.Duration(min(in.Hours, 1e6))*time.Hour)
}

type ciInput struct {
	Filter string `query:"filter" json:"-" jsonschema:"a part of the name or the repository"`
}

func (s *Server) ci(ctx context.Context, in ciInput) ([]ci.Repo, error) {
	p, err := s.project("")
	if err != nil {
		return nil, err
	}
	return ci.Read(ctx, p.Host, in.Filter)
}
