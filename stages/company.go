package stages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/provider"
)

// Company is what a session adds to the one agent of a run. None of it is journalled.
type Company struct {
	// Session is a conversation of an earlier run to go on from, and StateDir where its provider kept it.
	Session, StateDir string
	// Recap goes before the prompt of an agent that cannot go on from Session.
	Recap string
	// Tools is the session's own server, if the agent may use it.
	Tools *provider.MCPServer
	// Briefing returns what to add to the system prompt, given whether the provider can use Tools.
	Briefing func(served bool) string
	Audience provider.Audience
}

// join has a conversation go on from the company's. There may be no company.
func (c *Company) join(talk *conversation) *conversation {
	if c == nil {
		return talk
	}
	opening := talk.opening
	talk.session = cmp.Or(talk.session, c.Session)
	talk.opening = func(remembers bool) string {
		if remembers {
			return opening(remembers)
		}
		return c.Recap + opening(remembers)
	}
	return talk
}

type accompanied struct {
	provider.Provider
	*Company
}

func (p accompanied) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	served := p.Tools != nil && p.Traits(req.Env).MCP
	if served {
		req.Servers = slices.DeleteFunc(slices.Clone(req.Servers), func(s provider.MCPServer) bool { return s.Name == p.Tools.Name })
		req.Servers = append(req.Servers, *p.Tools)
	}
	req.System = strings.TrimSpace(req.System + "\n\n" + p.Briefing(served))
	req.StateDir, req.Audience = cmp.Or(p.StateDir, req.StateDir), p.Audience
	return p.Provider.Turn(ctx, req)
}
