package stages

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/instructions"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/provider"
)

// equip gives an agent what the project and the settings provide for it. A
// judge gets no instructions, since the agent that it judges may have written them.
func (x *Executor) equip(req *provider.Request, t *engine.Task) (err error) {
	npm := x.Config.NPM
	if npm.Registry != "" {
		req.Env = append(req.Env, "npm_config_registry="+npm.Registry)
	}
	if npm.Cache != "" {
		req.Env = append(req.Env, "npm_config_cache="+npm.Cache)
	}
	if npm.PreferOffline {
		req.Env = append(req.Env, "npm_config_prefer_offline=true")
	}
	if t.Step.Kind != plan.JudgeGate {
		req.Instructions, err = instructions.Read(req.Dir, x.Config.Instructions, func(text string) { x.warnOnce(t, text) })
	}
	return err
}

// warnOnce is for what would be said of every agent of a run.
func (x *Executor) warnOnce(t *engine.Task, text string) {
	if _, said := x.warned.LoadOrStore(text, nil); !said {
		t.Warn(text)
	}
}

// withServers returns a choice whose turns get the MCP servers that the agent is allowed.
func (x *Executor) withServers(c choice, t *engine.Task) choice {
	if x.Company != nil {
		c.Provider = accompanied{c.Provider, x.Company, sync.OnceValue(x.Company.Briefing)}
	}
	if x.Servers != nil {
		c.Provider = serving{c.Provider, c.name, x, t}
	}
	return c
}

type serving struct {
	provider.Provider
	name string
	x    *Executor
	task *engine.Task
}

// Turn chooses the servers afresh, so that a repair turn does not wait for one that has just failed.
func (p serving) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	roster, began := p.x.Servers, time.Now()
	var names []string
	for _, s := range roster.Servers {
		if !p.task.Step.Role.Servers.Allows(s.Name, p.x.Config.MCPBypass()) {
			continue
		}
		if launch, ok := roster.Offer(s); ok {
			req.Servers, names = append(req.Servers, launch), append(names, s.Name)
		} else if s.State == mcp.Invalid {
			p.x.warnOnce(p.task, "goes on, though "+s.Unusable())
		}
	}
	if names != nil && !p.Traits(req.Env).MCP {
		if _, said := p.x.warned.LoadOrStore(providerWithoutMCP(p.name), nil); !said {
			p.task.Warn(fmt.Sprintf("gets no MCP servers (%s): the provider %q cannot use them", strings.Join(names, ", "), p.name))
		}
		req.Servers = nil
	}
	req.Listener = serverListener{req.Listener, roster}
	reply, err := p.Provider.Turn(ctx, req)
	if err == nil {
		roster.Served(req.Servers, began)
	}
	return reply, err
}

// providerWithoutMCP is a key of Executor.warned.
type providerWithoutMCP string

type serverListener struct {
	provider.Listener
	roster *mcp.Roster
}

func (l serverListener) ServerFailed(name, why string) {
	l.Listener.ServerFailed(name, l.roster.Failed(name, why))
}
