package web

import (
	"cmp"
	"context"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
	"github.com/fleet/fleet/internal/web/api"
	"github.com/fleet/fleet/internal/web/replay"
)

const (
	pollEvery = 100 * time.Millisecond
	pingEvery = 15 * time.Second
	maxBatch  = 1000 // moments in one event
)

type runInput struct {
	Run string `path:"run" json:"-" jsonschema:"a run's id, a unique prefix of one, or last"`
}

type listInput struct {
	Project string `query:"project" json:"-" jsonschema:"only this project's runs"`
	Session string `query:"session" json:"-" jsonschema:"instead, this session's turns and workers"`
	Limit   int    `query:"limit" json:"-" jsonschema:"100 by default"`
}

func (s *Server) listRuns(_ context.Context, in listInput) ([]replay.Listing, error) {
	store, err := s.Host.Store()
	if err != nil {
		return nil, err
	}
	var stored []*journal.Run
	if limit := cmp.Or(in.Limit, 100); in.Session != "" {
		stored, err = s.sessionRuns(store, in.Session, limit)
	} else {
		stored, err = store.List(in.Project, limit)
	}
	listings := make([]replay.Listing, len(stored))
	for i, r := range stored {
		listings[i] = replay.Listing{Listing: runs.ListingOf(r), Starter: r.Starter}
	}
	return listings, err
}

func (s *Server) listSchedules(context.Context, api.None) ([]schedule.Listing, error) {
	store, err := s.Host.Store()
	if err != nil {
		return nil, err
	}
	return schedule.List(store, s.Host.Redactor)
}

func (s *Server) showRun(_ context.Context, in runInput) (*runs.Report, error) {
	r, err := s.Host.Load(in.Run)
	if err != nil {
		return nil, err
	}
	return r.Report(true)
}

func (s *Server) film(_ context.Context, in runInput) (replay.Film, error) {
	reel, err := s.reel(in.Run)
	if err != nil {
		return replay.Film{}, err
	}
	return reel.Film()
}

type followInput struct {
	runInput
	After int `header:"Last-Event-ID" json:"-" jsonschema:"send only the moments after this one"`
}

// follow sends an Update at once, and then whenever the run changes.
func (s *Server) follow(ctx context.Context, in followInput, events *api.Events[replay.Update]) error {
	reel, err := s.reel(in.Run)
	if err != nil {
		return err
	}
	var head *replay.Head
	poll, ping := time.Tick(pollEvery), time.Tick(pingEvery)
	for sent := in.After; ; {
		update, err := reel.Since(sent)
		for rest := update.Moments; err == nil && (len(rest) > 0 || head != update.Head); head = update.Head {
			batch := rest[:min(len(rest), maxBatch)]
			sent, rest = sent+len(batch), rest[len(batch):]
			err = events.Send(sent, replay.Update{Head: update.Head, Moments: batch})
		}
		if err != nil || head.Ended() {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-poll:
		case <-ping:
			if err := events.Ping(); err != nil {
				return err
			}
		}
	}
}

type stepInput struct {
	runInput
	At string `query:"at" json:"-" jsonschema:"the step's address"`
}

func (s *Server) step(_ context.Context, in stepInput) (*replay.Detail, error) {
	reel, err := s.reel(in.Run)
	if err != nil {
		return nil, err
	}
	return reel.Step(in.At)
}

type logInput struct {
	stepInput
	To int64 `query:"to" json:"-" jsonschema:"the offset at which the page ends; by default the end of the log"`
}

func (s *Server) log(_ context.Context, in logInput) (replay.Page, error) {
	reel, err := s.reel(in.Run)
	if err != nil {
		return replay.Page{}, err
	}
	return reel.Log(in.At, in.To)
}

type diffInput struct {
	runInput
	Stage string `query:"stage" json:"-" jsonschema:"only this STAGE or STAGE@VISIT"`
}

func (s *Server) diff(ctx context.Context, in diffInput) (replay.Diff, error) {
	past, err := s.Host.LoadPast(in.Run)
	if err != nil {
		return replay.Diff{}, err
	}
	return replay.DiffOf(ctx, past, in.Stage)
}
