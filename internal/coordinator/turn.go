package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/stages"
)

// lead is the role of a coordinator whose crew names none, and its name in a session.
const lead = "coordinator"

// A result is how a turn ended.
type result struct {
	status       machine.Status
	text         string // the reply, or why there is none
	err          error  // why it could not be driven
	conversation string
	usage        machine.Usage
}

// takeTurn drives the turn that is under way to its end. It stays under way if Close cuts it short, or if it is parked.
func (s *Session) takeTurn(t *turn) {
	ctx, done := s.interruptible()
	s.mu.Lock()
	tooSoon := t.interrupted
	s.mu.Unlock()
	if tooSoon {
		done()
	}
	r := s.driveTurn(ctx, t)
	if done(); r.status == machine.Stopped && s.ctx.Err() != nil {
		return
	}
	s.change(func() {
		if s.outcome.status == "" || s.outcome.status == machine.Succeeded {
			s.outcome = r
		}
		if s.parked = s.parks(r); s.parked {
			return
		}
		s.answerPrompt(t, r)
		s.Turn, s.Unfinished = nil, ""
		s.Turns++
		s.Usage.Add(r.usage)
		if r.status == machine.Succeeded {
			s.Conversation, s.Failures = r.conversation, 0
			s.emit(Event{Kind: Reply, Text: r.text})
			return
		}
		s.Unfinished = cmp.Or(s.safe(r.text), "the last turn was interrupted")
		s.putBack(t, r.status == machine.Cancelled)
		if r.status == machine.Cancelled {
			s.emit(Event{Kind: Notice, Text: "interrupted"})
			return
		}
		if s.emit(Event{Kind: Failure, Text: r.text}); r.status == machine.Failed && r.err == nil {
			if s.Failures++; s.Failures >= 2 { // the provider may have lost it
				s.Conversation = ""
			}
		}
	})
}

// parks reports whether a turn waits, as for a login or a budget, with nobody there to give the next prompt.
func (s *Session) parks(r result) bool { return s.options.Once && r.status == machine.Waiting }

// putBack keeps for the next turn what one that did not finish was told, since the conversation will not hold it.
func (s *Session) putBack(t *turn, quietly bool) {
	if t.Notes = append(t.Notes, t.Heard...); t.Input != "" {
		t.Notes = append(t.Notes, note{Text: "A turn of yours did not finish. Go on with it only if asked to. The person had said: " + value.Quote("earlier-prompt", t.Input)})
	}
	for i := range t.Notes {
		if quietly {
			t.Notes[i].Report, t.Notes[i].Mail = false, false
		}
	}
	s.Notes = slices.Concat(t.Notes, s.Notes)
}

func (s *Session) driveTurn(ctx context.Context, t *turn) (ending result) {
	r, err := s.runTurn(ctx, t)
	if r != nil {
		defer s.endVisit(r)
	}
	switch {
	case r != nil && r.Ended():
	case s.ctx.Err() != nil:
		return result{status: machine.Stopped}
	case ctx.Err() != nil:
		ending.status = machine.Cancelled
	case err != nil:
		ending = result{status: machine.Failed, text: err.Error(), err: err}
	}
	if r == nil || r.Machine.Root() == nil {
		return ending
	}
	if report, err := r.Report(false); err != nil {
		ending = result{status: machine.Failed, text: err.Error(), err: err}
	} else if ending.status == "" {
		ending = result{status: report.Status, text: gist(report, true), conversation: r.Conversation()}
	}
	if ending.usage = r.Machine.Usage; !r.Ended() && !s.parks(ending) { // the next prompt goes on in its place
		_ = r.Cancel(context.WithoutCancel(ctx), watcher{s, lead}) // else it is left as interrupted
	}
	return ending
}

// runTurn starts the turn's run, or takes it up after a crash.
func (s *Session) runTurn(ctx context.Context, t *turn) (*runs.Run, error) {
	h, err := s.host(fmt.Sprintf("%s%s/%d/", journal.TurnStarter, s.ID, t.Serial))
	if err != nil {
		return nil, err
	}
	crew, err := crewOf(h)
	if err != nil {
		return nil, err
	}
	r, err := s.resumeTurn(h)
	if r == nil && err == nil {
		solo := runs.Solo{Workflow: "turn", Agent: cmp.Or(crew.Coordinator.Value, lead), Prompt: t.prompt(), ReadOnly: true}
		if s.Alone {
			solo.Agent, solo.ReadOnly = "general-purpose", false
		}
		r, err = h.NewSolo(solo, s.flags())
	}
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.Ended() {
		return r, nil
	}
	voice := s.newVoice()
	defer voice.close()
	s.mu.Lock()
	c := h.Config.ForCoordinator(s.Effort)
	r.Company = &stages.Company{
		Session: s.Conversation, StateDir: filepath.Join(s.store.SessionDir(s.ID), "agent"), Recap: s.recap(), Audience: voice,
		Briefing: func() string { return "A person is talking with you, and reads your reply." },
	}
	s.mu.Unlock()
	if !s.Alone {
		t.edits = r.Visit(leadRights(h)).CanWrite
		tools, err := s.tools.Grant(s.starter(lead), s.leadTools(h, crew, t))
		if err != nil {
			return r, err
		}
		defer tools.Revoke()
		r.Company.Tools, r.Company.Briefing = tools, func() string {
			s.retake(t)
			return s.briefing(h, crew, t.edits) + s.startedBy(t)
		}
	}
	return r, r.Drive(ctx, c, watcher{s, lead})
}

// resumeTurn returns the run that a host's starter has already begun, if any.
func (s *Session) resumeTurn(h *runs.Host) (*runs.Run, error) {
	begun, err := s.store.StartedBy(h.Starter, 1)
	if len(begun) == 0 {
		return nil, err
	}
	r, err := h.Open(begun[0].ID)
	if err == nil {
		err = r.Own()
	}
	if err != nil {
		return nil, err
	}
	if err := r.CatchUp(nil); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}
