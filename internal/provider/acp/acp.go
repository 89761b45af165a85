// Package acp drives any agent that speaks the Agent Client Protocol, one
// process a turn, deciding every tool call that it asks about.
package acp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/acp/jsonrpc"
)

// authRequired is the protocol's error code for an agent that is not logged in.
const authRequired = -32000

var errNoCommand = &provider.Error{Class: provider.Unusable, Message: "the provider has no command"}

// New returns a provider that runs argv, which must start an agent in its ACP
// mode. The protocol cannot make an agent ask, nor keep it from a repository's
// settings: that is for argv to do.
func New(argv []string) provider.Provider { return program(argv) }

type program []string

// Traits leave out Tokens, since the protocol's usage is optional and agents count it differently.
func (program) Traits([]string) provider.Traits { return provider.Traits{MCP: true} }

func (p program) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if len(p) == 0 {
		return provider.Reply{}, errNoCommand
	}
	from, err := parseSession(req.Session)
	if err != nil {
		return provider.Reply{}, err
	}
	return agent{name: filepath.Base(p[0]), login: "run it by itself and log in", argv: p}.run(ctx, req, from)
}

// An agent is how to run a program for one turn.
type agent struct {
	name, login string
	argv, env   []string
	// meter, if not nil, finds what a turn that failed has spent. Such an agent also follows each
	// whole response of the model with a usage_update, and counts a prompt's usage afresh.
	meter func(sdk.SessionId) provider.Spend
}

func (a agent) run(ctx context.Context, req provider.Request, from session) (provider.Reply, error) {
	dir, err := filepath.Abs(req.Dir)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return provider.Reply{}, err
	}
	req.Dir = dir
	t := &turn{agent: a, req: req, report: provider.NewReporter(req), session: from, calls: map[string]*toolCall{}}
	defer t.report.Idle()
	t.conn = jsonrpc.Connect(a.name, req.Start(a.argv, a.env...), t.report, t.handle)
	defer t.conn.Close()

	if err = t.open(ctx); err == nil {
		err = t.converse(ctx)
	}
	if err != nil && a.meter != nil && t.spend.InputTokens > 0 {
		t.spend = cmp.Or(a.meter(t.session.ID), t.spend)
		t.report.Spent(t.spend)
	}
	reply := provider.Reply{Spend: t.spend}
	if err := cmp.Or(ctx.Err(), a.classed(err)); err != nil {
		return reply, err
	}
	reply.Text, reply.Session = t.said, t.session.String()
	return reply, nil
}

// classed turns the agent's refusal of a request into a provider.Error. Some give an HTTP status as its code.
func (a agent) classed(err error) error {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		return err
	}
	fault := provider.Fault{Text: refusal.Error(), Status: refusal.Code}
	if refusal.Code == authRequired {
		fault.Class = provider.Auth
	}
	return fault.Err(a.name, a.login)
}
