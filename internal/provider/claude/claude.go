// Package claude drives the Claude Code CLI over its stream-json protocol, one
// process a turn, deciding every tool call on the way.
package claude

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

const (
	interruptGrace = 5 * time.Second // for the CLI to report its spend when interrupted
	exitGrace      = 5 * time.Second // for it to save the session and exit after its result
)

// errSchemaRefused means that the CLI would not start: it knows fewer keywords than JSON Schema has.
var errSchemaRefused = errors.New("claude refused the output schema")

// New returns a provider that runs argv: the CLI and any leading arguments.
func New(argv []string) provider.Provider { return cli(argv) }

type cli []string

func (c cli) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if err := cmp.Or(ctx.Err(), req.CheckEffort("claude")); err != nil {
		return provider.Reply{}, err
	}
	reply, err := c.run(ctx, req, toolSchema(req.Schema))
	if errors.Is(err, errSchemaRefused) {
		return c.run(ctx, req, nil)
	}
	return reply, err
}

// run is one process. With a schema, the model is given a tool to reply through.
func (c cli) run(ctx context.Context, req provider.Request, schema []byte) (provider.Reply, error) {
	from, err := parseSession(req.Session)
	if err != nil {
		return provider.Reply{}, err
	}
	spec, err := c.command(req, from.id, schema)
	if err != nil {
		return provider.Reply{}, err
	}

	// The process outlives ctx by a moment, to be interrupted rather than killed.
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	answers, toCLI := io.Pipe()
	defer answers.Close()
	t := &turn{Reporter: provider.NewReporter(req), req: req, toCLI: toCLI, kill: kill, stopSteering: func() {}}
	defer context.AfterFunc(ctx, t.interrupt)()

	var stderr proc.Tail
	spec.Stdin = answers
	spec.Stdout, spec.Stderr = t, io.MultiWriter(&stderr, req.Log)
	t.open()
	code, err := req.Run(running, spec)
	t.endLine()
	t.stopSteering()
	t.Idle()

	reply := provider.Reply{Spend: t.streamed}
	if t.result != nil {
		reply.Spend = t.result.spentSince(from)
	}
	t.Spent(reply.Spend)
	switch {
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case t.stoppedFor != nil:
		return reply, t.stoppedFor
	case err != nil && running.Err() == nil:
		return reply, err
	case t.result == nil && strings.Contains(stderr.String(), "--json-schema") && schema != nil:
		return reply, errSchemaRefused
	case t.result != nil && t.result.missedSchema():
		// The last try is the reply, for the caller to validate and have repaired.
	case t.result != nil && t.result.failed():
		return reply, t.failure(code)
	case code != 0 && err == nil:
		return reply, provider.ExitError(c[0], code, stderr.String())
	case t.result == nil, t.awaited != "":
		return reply, &provider.Error{Class: provider.Transient, Message: "claude's output ended before its result"}
	}
	reply.Text, reply.Session = t.result.Result, t.result.session().String()
	if schema != nil {
		// A model that answers in text is prompted once more by the CLI, so its
		// last words may not be its answer.
		reply.Text = cmp.Or(string(t.result.Structured), t.lastJSON, reply.Text)
	}
	return reply, nil
}

func (cli) Traits(env []string) provider.Traits {
	home := proc.Getenv(env, "HOME")
	state := []string{filepath.Join(home, ".claude"), filepath.Join(home, ".claude.json")}
	if dir := proc.Getenv(env, "CLAUDE_CONFIG_DIR"); dir != "" {
		state = []string{dir}
	}
	return provider.Traits{Tokens: true, Cost: true, MCP: true, Asks: true, Writable: state}
}
