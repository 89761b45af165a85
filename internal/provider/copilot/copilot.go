// Package copilot drives the GitHub Copilot CLI through its Go SDK, one process
// a turn, deciding every tool call on the way.
package copilot

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// Params say which CLI to use.
type Params struct {
	// Command is the CLI and any leading arguments; by default, copilot on PATH.
	Command []string
	// URL, if set, is the port or host:port of a CLI that is already running as a
	// server, to use instead. Request.Env, Tag and Launcher do not reach it.
	URL string
}

// New returns a provider that uses the CLI that p names.
func New(p Params) provider.Provider { return cli(p) }

type cli Params

func (c cli) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if err := cmp.Or(ctx.Err(), req.CheckEffort("copilot")); err != nil {
		return provider.Reply{}, err
	}
	if c.URL == "" && len(c.Command) == 0 {
		c.Command = []string{"copilot"}
	}
	t := &turn{Reporter: provider.NewReporter(req), req: req, prompted: make(chan struct{}), announced: make(chan struct{}, maxAnnounced)}
	defer t.Idle()
	conn, err := c.connect(ctx, req, t.Reporter)
	if err != nil {
		return provider.Reply{}, cmp.Or(ctx.Err(), err)
	}
	reply, err := t.run(ctx, conn)
	crash := conn.close()
	if reply.Spend = t.spend(); err != nil {
		err = cmp.Or(ctx.Err(), crash, err)
	}
	return reply, err
}

func (cli) Traits(env []string) provider.Traits {
	home := proc.Getenv(env, "HOME")
	cache := cmp.Or(proc.Getenv(env, "XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	if runtime.GOOS == "darwin" {
		cache = filepath.Join(home, "Library", "Caches")
	}
	return provider.Traits{Tokens: true, MCP: true, Asks: true, Writable: []string{
		cmp.Or(proc.Getenv(env, "COPILOT_HOME"), filepath.Join(home, ".copilot")),
		filepath.Join(cache, "copilot"),
	}}
}
