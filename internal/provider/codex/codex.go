// Package codex drives the Codex CLI over its app-server protocol, one process
// a turn, deciding every tool call on the way.
package codex

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/acp/jsonrpc"
)

// New returns a provider that runs argv: the CLI and any leading arguments.
func New(argv []string) provider.Provider { return cli(argv) }

type cli []string

func (cli) Traits(env []string) provider.Traits {
	home := cmp.Or(proc.Getenv(env, "CODEX_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".codex"))
	return provider.Traits{Tokens: true, MCP: true, Asks: true, Writable: []string{home}}
}

func (c cli) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if len(c) == 0 {
		return provider.Reply{}, &provider.Error{Class: provider.Unusable, Message: "the provider has no command"}
	}
	dir, err := filepath.Abs(req.Dir)
	if err := cmp.Or(ctx.Err(), err, os.MkdirAll(req.StateDir, 0o700)); err != nil {
		return provider.Reply{}, err
	}
	req.Dir = dir
	reply, err := c.run(ctx, req)
	if err != nil && req.Schema != nil && reply.InputTokens == 0 && strings.Contains(err.Error(), "codex_output_schema") {
		// The service takes only a strict subset of JSON Schema. The prompt asks for the rest.
		req.Schema = nil
		return c.run(ctx, req)
	}
	return reply, err
}

// run is one process.
func (c cli) run(ctx context.Context, req provider.Request) (provider.Reply, error) {
	from, err := parseSession(req.Session)
	if err != nil {
		return provider.Reply{}, err
	}
	t := &turn{
		ctx: ctx, req: req, report: provider.NewReporter(req),
		ended: map[string]outcome{}, items: map[string]item{}, threads: map[string]*meter{}, servers: map[string]string{},
	}
	defer t.report.Idle()
	// The process reads the settings of the folder that it starts in, if the user trusts that.
	elsewhere := req
	elsewhere.Dir = req.StateDir
	t.conn = jsonrpc.Connect("codex", elsewhere.Start(slices.Concat(c, []string{"app-server"}), "NO_COLOR=1"), t.report, t.handle)
	defer t.conn.Close()

	if err = t.open(from); err == nil {
		err = t.converse()
	}
	reply := provider.Reply{Spend: t.spent()}
	if err := cmp.Or(ctx.Err(), classed(err)); err != nil {
		return reply, err
	}
	reply.Text, reply.Session = t.text, session{t.thread, t.threads[t.thread].now, digest(req.SystemPrompt())}.String()
	return reply, nil
}
